import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { ROOT } from './stale.ts';

test("the package bundles for a browser, with none of Node's modules", async () => {
  const { metafile } = await build({
    stdin: { contents: "export * from 'petri';", resolveDir: ROOT },
    bundle: true,
    platform: 'browser',
    format: 'esm',
    write: false,
    metafile: true,
    logLevel: 'silent',
  });
  expect(Object.values(metafile.outputs)).toMatchObject([
    { imports: [], exports: expect.arrayContaining(['PetriClient']) },
  ]);
});
