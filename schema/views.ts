// What the HTTP API and `--json` give. Views are computed from the ledger and never stored.
export * from './views/answers.ts';
export * from './views/comparison.ts';
export * from './views/status.ts';
export * from './views/tree.ts';
export * from './views/version.ts';
