import { whenStale } from './build/stale.ts';

await whenStale('engines', ['sandbox', 'schema'], async () => {
  await (await import('./build/engines.ts')).buildEngines();
});

await whenStale('pages', ['schema', 'tree', 'worker'], async (hash) => {
  await (await import('./build/pages.ts')).buildPages(hash);
});

await whenStale(
  'app',
  ['schema', 'tree', 'sandbox', 'bench', 'client', 'verifier', 'fixtures', 'worker', 'cli', 'package.json'],
  async () => {
    const { buildCli, buildExports, buildWorker } = await import('./build/app.ts');
    await Promise.all([buildWorker(), buildCli(), buildExports()]);
  },
);

await whenStale(
  'standalone',
  [
    'harness',
    'schema',
    'tree',
    'sandbox',
    'bench',
    'cli/exports',
    'cli/files',
    'scripts/standalone.ts',
    'scripts/notices.ts',
  ],
  async () => {
    await (await import('./standalone.ts')).buildStandalone();
  },
);
