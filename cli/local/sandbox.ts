// This user's sandbox for commands, with its layers and its checks of tasks kept under PETRI_STATE.
import { join } from 'node:path';
import { type CommandScorer, commandScorer, TaskCheck } from '../../bench/scorers/command.ts';
import type { Sandbox } from '../../sandbox/command/api.ts';
import { openSandbox } from '../../sandbox/command/open.ts';
import { homeFolder } from '../files/home.ts';
import { readPrivate, writePrivate } from '../files/private.ts';
import { stateFolder } from './state-folder.ts';

/** `hidden` names what else no command may see, such as the tasks' folder. */
export function localSandbox(hidden: readonly string[] = []): { sandbox: Sandbox; scorer: CommandScorer } {
  const cache = join(stateFolder(), 'sandbox');
  const sandbox = openSandbox({ cache, hidden: [homeFolder(), stateFolder(), ...hidden] });
  const pathOf = (key: string): string => join(cache, 'checks', `${key}.json`);
  const scorer = commandScorer(sandbox, {
    get: (key) => readPrivate(pathOf(key), TaskCheck),
    set: (key, check) => writePrivate(pathOf(key), check),
  });
  return { sandbox, scorer };
}
