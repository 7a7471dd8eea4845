// The engines that this build has. Every runtime starts its isolates from this table.
import { PetriError } from '../schema/errors.ts';
import type { TestJob } from './api.ts';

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
  checker: Isolate;
  solver: Isolate;
  /** By the task's format. */
  testers: Partial<Record<TestJob['task']['format'], Isolate>>;
}

const checkerIn = (folder: string): Isolate => ({ name: `${folder}-checker`, script: `${folder}/checker.txt` });

const runnerIn = (folder: string): Isolate => ({
  name: `${folder}-runner`,
  script: `${folder}/runner.txt`,
  assets: { wasm: `${folder}/quickjs.wasm`, testImage: `${folder}/test.bin`, harnessImage: `${folder}/harness.bin` },
});

/** The files in this folder of dist/ are too large to be a worker's modules. It fetches them when it needs them. */
export const STATIC_FOLDER = 'static';

const pythonIn = (folder: string): Isolate => ({
  name: `${folder}-python`,
  script: `${folder}/python.txt`,
  assets: {
    wasm: `${STATIC_FOLDER}/${folder}/python.wasm`,
    image: `${STATIC_FOLDER}/${folder}/python.bin`,
    library: `${STATIC_FOLDER}/${folder}/library.bin`,
  },
});

const runner1 = runnerIn('engine1');
const runner2 = runnerIn('engine2');

/** Jest has a larger image and more memory, which other tests then do not pay for. */
const jest2: Isolate = {
  ...runner2,
  name: 'engine2-jest',
  assets: { ...runner2.assets, wasm: 'engine2/jest.wasm', testImage: 'engine2/jest.bin' },
};

const ENGINES = new Map<number, Engine>([
  [1, { checker: checkerIn('engine1'), solver: runner1, testers: { module: runner1, script: runner1 } }],
  [
    2,
    {
      checker: checkerIn('engine2'),
      solver: runner2,
      testers: { module: runner2, script: runner2, jest: jest2, python: pythonIn('engine2') },
    },
  ],
]);

export const ENGINE_NUMBERS: number[] = [...ENGINES.keys()];
export const NEWEST_ENGINE: number = Math.max(...ENGINE_NUMBERS);

export function engineNumbered(number: number, who = 'This job'): Engine {
  const engine = ENGINES.get(number);
  if (engine) return engine;
  throw new PetriError(
    'unknown-engine',
    `${who} needs engine ${number}, and this build has engines ${ENGINE_NUMBERS.join(' and ')}. Upgrade Petri.`,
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
