// Chooses the sandbox for a command, or refuses and says what to install. No command ever runs outside one.
import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import type { Sandbox } from './api.ts';
import { bubblewrap, ISOLATION } from './bubblewrap.ts';
import { containers } from './containers.ts';
import { LayerCache } from './layers.ts';
import { findProgram, findTools } from './tools.ts';

export interface SandboxOptions {
  /** The folder that keeps the layers. */
  cache: string;
  /** Another such folder, whose layers are used and never added to. */
  base?: string;
  /** Paths that stay unseen even when they lie among the machine's tools, as the home and the current folder do. */
  hidden?: readonly string[];
  /** The user's variables, which lead to the tools and the registries. */
  env?: NodeJS.ProcessEnv;
}

const INSTALL =
  'Install bubblewrap 0.11 or later, with `sudo apt install bubblewrap`, `sudo dnf install bubblewrap` or `conda install -c conda-forge bubblewrap`.';
const ALLOW_NAMESPACES =
  'It needs unprivileged user namespaces. On Ubuntu 24.04 and later, GitHub runners included, allow them with `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`. Elsewhere, set kernel.unprivileged_userns_clone to 1 and user.max_user_namespaces above 0. Inside a container, start that container with --privileged.';

/** What a program said if it failed, and otherwise nothing. */
function complaintOf(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile(program, args, { env, timeout: 30_000 }, (error, _, said) =>
      resolve(error ? oneLine(said || error.message, 300) : undefined),
    );
  });
}

/** Each `find` gives a sandbox, or the sentences that say why there is none. */
async function findBubblewrap(cache: LayerCache, hidden: string[], env: NodeJS.ProcessEnv): Promise<Sandbox | string> {
  if (process.platform !== 'linux') return 'bubblewrap runs only on Linux.';
  const program = findProgram('bwrap', env);
  if (!program) return `bubblewrap is not installed. ${INSTALL}`;
  const probe = [
    ...ISOLATION,
    '--ro-bind',
    '/',
    '/',
    '--proc',
    '/proc',
    '--overlay-src',
    '/bin',
    '--tmp-overlay',
    '/tmp',
  ];
  const [complaint, tools] = await Promise.all([
    complaintOf(program, [...probe, '/bin/sh', '-c', ':'], {}),
    findTools(env, hidden),
  ]);
  if (complaint === undefined) return bubblewrap(program, tools, cache, env);
  if (/Unknown option/.test(complaint)) return `${program} is too old. ${INSTALL}`;
  const remedy = /overlay/.test(complaint) ? 'It needs the overlays of Linux 5.11 or later.' : ALLOW_NAMESPACES;
  return `bubblewrap cannot run here (${complaint}). ${remedy}`;
}

async function findEngine(names: string[], cache: LayerCache, env: NodeJS.ProcessEnv): Promise<Sandbox | string> {
  const complaints: string[] = [];
  for (const program of names.flatMap((name) => findProgram(name, env) ?? [])) {
    const complaint = await complaintOf(program, ['info'], env);
    if (complaint === undefined) return containers(program, cache, env);
    complaints.push(`${program} does not answer (${complaint}), so start its engine.`);
  }
  return complaints.join(' ') || 'Docker or Podman would serve, and neither is installed.';
}

export function openSandbox({ cache: folder, base = folder, hidden = [], env = process.env }: SandboxOptions): Sandbox {
  const cache = new LayerCache(resolve(folder), resolve(base));
  let local: Promise<Sandbox | string> | undefined;
  let engine: Promise<Sandbox | string> | undefined;

  async function choose(image: string | undefined): Promise<Sandbox> {
    const asked = env.PETRI_SANDBOX || undefined;
    if (asked !== undefined && !['bubblewrap', 'docker', 'podman'].includes(asked))
      throw new PetriError(
        'bad-input',
        `PETRI_SANDBOX is "${oneLine(asked, 40)}". Set it to bubblewrap, docker or podman.`,
      );
    const reasons: string[] = [];
    if (!image && (asked ?? 'bubblewrap') === 'bubblewrap') {
      local ??= findBubblewrap(cache, [folder, ...hidden], env);
      const found = await local;
      if (typeof found !== 'string') return found;
      reasons.push(found);
    }
    if (asked === 'bubblewrap') reasons.push('PETRI_SANDBOX rules out Docker and Podman.');
    else {
      engine ??= findEngine(asked ? [asked] : ['docker', 'podman'], cache, env);
      const found = await engine;
      if (typeof found !== 'string') return found;
      reasons.push(found);
    }
    const need = image ? `The image ${image} needs a container engine.` : 'Petri runs commands only in a sandbox.';
    throw new PetriError('environment', `${need} ${reasons.join(' ')}`);
  }

  return {
    tools: async (image) => (await choose(image)).tools(image),
    prepare: async (recipe, watch) => (await choose(recipe.image)).prepare(recipe, watch),
    run: async (command) => (await choose(command.layers[0].image)).run(command),
    async discard() {
      const found = await engine;
      if (typeof found === 'object') await found.discard();
    },
  };
}
