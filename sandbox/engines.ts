// The engines that this build has. Every runtime starts its isolates from this table.
import { PetriError } from '../schema/errors.ts';
import type { TestJob } from './api.ts';
import manifest3 from './engine3/manifest.json' with { type: 'json' };

/** Code that runs apart from the rest of Petri. Its files are named by their paths in dist/. */
export interface Isolate {
  /** It holds the engine's number, so no two engines ever share an isolate. */
  name: string;
  /** The body of a function. It returns the service, or with `assets` a `createRunner` that makes it from them. */
  script: string;
  /** A `.wasm` file is passed as a compiled module, and any other as bytes. */
  assets?: Record<string, string>;
}

export interface Engine {
  /** The folder of sandbox/ that holds its contract and its baseline harness. */
  baseline: string;
  checker: Isolate;
  solver: Isolate;
  /** By the task's format. */
  testers: Partial<Record<TestJob['task']['format'], Isolate>>;
}

/** The files in this folder of dist/ are too large to be a worker's modules. It fetches them when it needs them. */
export const STATIC_FOLDER = 'static';

/** `shared` names, for each file that an earlier engine already has, the engine in whose folder it lies. */
function engineOf(number: number, shared: Partial<Record<string, number>> = {}): Engine {
  const at = (name: string): string => `engine${shared[name] ?? number}/${name}`;
  const large = (name: string): string => `${STATIC_FOLDER}/${at(name)}`;
  const runner: Isolate = {
    name: `engine${number}-runner`,
    script: at('runner.txt'),
    assets: { wasm: at('quickjs.wasm'), testImage: at('test.bin'), harnessImage: at('harness.bin') },
  };
  // Jest has a larger image and more memory, which other tests then do not pay for.
  const jest: Isolate = {
    ...runner,
    name: `engine${number}-jest`,
    assets: { ...runner.assets, wasm: at('jest.wasm'), testImage: at('jest.bin') },
  };
  const python: Isolate = {
    name: `engine${number}-python`,
    script: at('python.txt'),
    assets: {
      wasm: large('python.wasm'),
      image: large('python.bin'),
      library: large('library.bin'),
      ...(number > 2 && { patch: large('python-patch.bin') }),
    },
  };
  return {
    baseline: `engine${shared['harness/contract.ts'] ?? number}/harness`,
    checker: { name: `engine${number}-checker`, script: at('checker.txt') },
    solver: runner,
    testers: { module: runner, script: runner, jest, python },
  };
}

const first = engineOf(1);

const ENGINES = new Map<number, Engine>([
  [1, { ...first, testers: { module: first.solver, script: first.solver } }],
  [2, engineOf(2)],
  [3, engineOf(3, manifest3.shared)],
]);

export const ENGINE_NUMBERS: number[] = [...ENGINES.keys()];
export const NEWEST_ENGINE: number = Math.max(...ENGINE_NUMBERS);

export function engineNumbered(number: number, who = 'This job'): Engine {
  const engine = ENGINES.get(number);
  if (engine) return engine;
  throw new PetriError(
    'unknown-engine',
    `${who} needs engine ${number}, and this build has engines up to ${NEWEST_ENGINE}. Upgrade Petri.`,
  );
}

export const filesOf = ({ script, assets = {} }: Isolate): string[] => [script, ...Object.values(assets)];

const isolates = [...ENGINES.values()].flatMap(({ checker, solver, testers }) => [
  checker,
  solver,
  ...Object.values(testers),
]);

const files = [...new Set(isolates.flatMap(filesOf))];

export const STATIC_FILES: string[] = files.filter((path) => path.startsWith(`${STATIC_FOLDER}/`));

/** The rest, which a worker has as modules. */
export const ENGINE_FILES: string[] = files.filter((path) => !STATIC_FILES.includes(path));
