import { globSync } from 'node:fs';
import { ROOT, whenStale } from './build/stale.ts';

/** The first step checks the engines' files against their manifests, which stand for them in the later steps. */
const SANDBOX = globSync('sandbox/{*.ts,command/*.ts,*/manifest.json}', { cwd: ROOT });

await whenStale('engines', ['sandbox'], async () => {
  (await import('./build/engines.ts')).copyEngines();
});

await whenStale('pages', ['schema', 'stats', 'tree', 'worker'], async (hash) => {
  await (await import('./build/pages.ts')).buildPages(hash);
});

await whenStale(
  'app',
  [
    'schema',
    'stats',
    'tree',
    'model',
    ...SANDBOX,
    'bench',
    'client',
    'verifier',
    'fixtures',
    'worker',
    'cli',
    'package.json',
  ],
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
    'stats',
    'tree',
    'model',
    ...SANDBOX,
    'bench',
    'cli/exports',
    'cli/files',
    'cli/local/time-limit.ts',
    'scripts/standalone.ts',
    'scripts/notices.ts',
  ],
  async () => {
    await (await import('./standalone.ts')).buildStandalone();
  },
);
