import { whenStale } from './build/stale.ts';

await whenStale('engine', ['sandbox', 'schema', 'harness/contract.ts'], async () => {
  await (await import('./build/engine.ts')).buildEngine();
});
