// This user's sandbox for commands, with its layers and its checks of tasks kept under PETRI_STATE.
import { join } from 'node:path';
import { type CommandScorer, commandScorer, TaskCheck } from '../../bench/scorers/command.ts';
import { type Sandbox, SetupError } from '../../sandbox/command/api.ts';
import { openSandbox } from '../../sandbox/command/open.ts';
import { PetriError } from '../../schema/errors.ts';
import { homeFolder } from '../files/home.ts';
import { readPrivate, writePrivate } from '../files/private.ts';
import { stateFolder } from './state-folder.ts';

/** The sandbox's own errors may quote a task's files, its commands or their output. */
function discreet(sandbox: Sandbox): Sandbox {
  const withheld = (error: unknown): never => {
    if (error instanceof SetupError) throw new SetupError('A setup command failed.');
    const code = error instanceof PetriError ? error.code : 'internal';
    throw new PetriError(
      code,
      `The sandbox failed on a sealed task (${code}). Its message is withheld. Run this again.`,
    );
  };
  const noEngine = (): never => {
    throw new PetriError('environment', 'A sealed task names an image. It needs Docker or Podman, able to pull that.');
  };
  return {
    tools: (image) => (image ? sandbox.tools(image).catch(noEngine) : sandbox.tools()),
    prepare: (recipe, watch) => sandbox.prepare(recipe, watch).catch(withheld),
    run: (command) => sandbox.run(command).catch(withheld),
    discard: () => sandbox.discard(),
  };
}

export const layersFolder = (): string => join(stateFolder(), 'sandbox');

/** `hidden` names what else no command may see, such as the tasks' folder. `apart` is a folder for all that sealed tasks leave. */
export function localSandbox(
  hidden: readonly string[] = [],
  apart?: string,
): { sandbox: Sandbox; scorer: CommandScorer } {
  const usual = layersFolder();
  const cache = apart ?? usual;
  const opened = openSandbox({ cache, base: usual, hidden: [homeFolder(), stateFolder(), ...hidden] });
  const sandbox = apart ? discreet(opened) : opened;
  const pathOf = (key: string, folder = cache): string => join(folder, 'checks', `${key}.json`);
  const scorer = commandScorer(sandbox, {
    get: (key) => readPrivate(pathOf(key, usual), TaskCheck),
    set: (key, check) => writePrivate(pathOf(key), check),
  });
  return { sandbox, scorer };
}
