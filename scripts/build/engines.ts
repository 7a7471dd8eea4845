import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ENGINE_FILES, STATIC_FILES, STATIC_FOLDER } from '../../sandbox/engines.ts';
import { readFrozen } from './frozen.ts';
import { DIST, ROOT, whenChanged, whenStale } from './stale.ts';

/** A reader never sees half a file. */
function save(path: string, contents: string | Uint8Array): void {
  const target = join(DIST, path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(`${target}.${process.pid}`, contents);
  renameSync(`${target}.${process.pid}`, target);
}

async function copyEngine1(): Promise<void> {
  for (const [name, bytes] of readFrozen(join(ROOT, 'sandbox', 'engine1'))) {
    if (ENGINE_FILES.includes(`engine1/${name}`)) save(`engine1/${name}`, bytes);
  }
}

const inEngine2 = (...paths: string[]): string[] => paths.map((path) => `sandbox/engine2/${path}`);

/** Each part has a stamp of its own, so that a change to one does not wait for the others. */
async function buildEngine2(): Promise<void> {
  const common = [...inEngine2('build', 'limits.ts'), 'schema/text.ts', 'schema/bytes.ts'];
  const parts = [
    ['images', 'buildImages', inEngine2('guest', 'vm')],
    [
      'runner',
      'buildRunner',
      [...inEngine2('guest/host.ts', 'metered', 'solve', 'test', 'vm', 'runner.ts', 'batches.ts'), 'schema/slots.ts'],
    ],
    ['checker', 'buildChecker', inEngine2('check', 'metered', 'solve/imports.ts', 'test/paths.ts')],
  ] as const;
  for (const [name, step, inputs] of parts) {
    await whenStale(name, [...common, ...inputs], async () => {
      const built = await (await import('../../sandbox/engine2/build/engine.ts'))[step]();
      for (const [file, contents] of Object.entries(built)) save(`engine2/${file}`, contents);
    });
  }
}

async function buildPython(): Promise<void> {
  const steps = () => import('../../sandbox/engine2/python/build/steps.ts');
  const folder = `${STATIC_FOLDER}/engine2`;
  const bootPath = '.python-boot.wasm';
  // This step takes longer than all the others together, so it names exactly what it depends on.
  const interpreter = [
    'node_modules/pyodide/package.json',
    ...inEngine2('python/build', 'python/vm/layout.ts', 'python/vm/interface.ts'),
    ...['wasm-code', 'meter-function', 'wasm-bytes', 'wasm-read'].flatMap((name) => inEngine2(`build/${name}.ts`)),
  ];
  await whenChanged('python-interpreter', interpreter, async () => {
    const { bootWasm, wasm, library } = (await steps()).buildInterpreter();
    save(bootPath, bootWasm);
    save(`${folder}/python.wasm`, wasm);
    save(`${folder}/library.bin`, library);
  });
  await whenChanged('python-image', [...interpreter, ...inEngine2('python/guest', 'python/vm')], async () => {
    const read = (path: string): Uint8Array => readFileSync(join(DIST, path));
    save(`${folder}/python.bin`, (await steps()).buildImage(read(bootPath), read(`${folder}/library.bin`)));
  });
  const runner = inEngine2('python', 'test', 'batches.ts', 'limits.ts', 'build/bundle.ts');
  await whenStale('python-runner', [...runner, 'schema/text.ts', 'schema/bytes.ts'], async () => {
    save('engine2/python.txt', await (await steps()).buildRunner());
  });
}

/** Writes each engine's folder in dist/, and a hash of them all that names the loaded isolates. */
export async function buildEngines(): Promise<void> {
  await whenStale('engine1', ['sandbox/engine1'], copyEngine1);
  await buildEngine2();
  await buildPython();
  const hash = createHash('sha256');
  for (const path of [...ENGINE_FILES, ...STATIC_FILES]) hash.update(readFileSync(join(DIST, path)));
  save('engines.txt', hash.digest('hex').slice(0, 16));
}
