import { whenStale } from './build/stale.ts';

await whenStale('engine', ['sandbox', 'schema', 'harness/contract.ts'], async () => {
  await (await import('../sandbox/engine2/build/engine.ts')).buildEngine();
});

await whenStale('pages', ['schema', 'tree', 'worker'], async (hash) => {
  await (await import('./build/pages.ts')).buildPages(hash);
});

await whenStale(
  'app',
  ['schema', 'tree', 'sandbox', 'bench', 'fixtures', 'worker', 'cli', 'package.json'],
  async () => {
    const { buildCli, buildExports, buildWorker } = await import('./build/app.ts');
    await Promise.all([buildWorker(), buildCli(), buildExports()]);
  },
);
