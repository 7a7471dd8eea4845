// Chooses the sandbox for a command, or refuses and says what to install. No command ever runs outside one.
import { resolve } from 'node:path';
import { PetriError } from '../../schema/errors.ts';
import type { Sandbox } from './api.ts';
import { bubblewrap } from './bubblewrap.ts';
import { LayerCache } from './layers.ts';
import { findProgram, findTools } from './tools.ts';

export interface SandboxOptions {
  /** The folder that keeps the layers. */
  cache: string;
  /** Paths that stay unseen even when they lie among the machine's tools, as the home and the current folder do. */
  hidden?: readonly string[];
  /** The user's variables, which lead to the tools and the registries. */
  env?: NodeJS.ProcessEnv;
}

export function openSandbox({ cache: folder, hidden = [], env = process.env }: SandboxOptions): Sandbox {
  const cache = new LayerCache(resolve(folder));
  let opened: Promise<Sandbox> | undefined;
  const open = async (): Promise<Sandbox> => {
    const program = findProgram('bwrap', env);
    if (!program) throw new PetriError('environment', 'Commands need a sandbox. Install bubblewrap 0.11 or later.');
    return bubblewrap(program, await findTools(env, [folder, ...hidden]), cache, env);
  };
  const choose = async (image: string | undefined): Promise<Sandbox> => {
    if (image) throw new PetriError('environment', `The image ${image} needs Docker or Podman.`);
    opened ??= open();
    return opened;
  };
  return {
    tools: async (image) => (await choose(image)).tools(image),
    prepare: async (recipe, watch) => (await choose(recipe.image)).prepare(recipe, watch),
    run: async (command) => (await choose(command.layers[0].image)).run(command),
  };
}
