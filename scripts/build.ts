import { sourcesThrough, whenStale } from './build/stale.ts';

await whenStale('engines', ['sandbox', 'bench/evaluate/source', 'harness'], async () => {
  const { copyEngines, warnOfChangedSources } = await import('./build/engines.ts');
  copyEngines();
  warnOfChangedSources();
});

await whenStale('pages', ['schema', 'stats', 'tree', 'worker'], async (hash) => {
  await (await import('./build/pages.ts')).buildPages(hash);
});

await whenStale('app', [...sourcesThrough('cli'), 'package.json'], async () => {
  const { buildCli, buildExports, buildWorker } = await import('./build/app.ts');
  await Promise.all([buildWorker(), buildCli(), buildExports()]);
});

const STANDALONE = [
  'cli/exports',
  'cli/files',
  'cli/local/time-limit.ts',
  'scripts/standalone.ts',
  'scripts/notices.ts',
];

await whenStale('standalone', [...sourcesThrough('bench'), ...STANDALONE], async () => {
  await (await import('./standalone.ts')).buildStandalone();
});
