import { spawnSync } from 'node:child_process';
import { globSync } from 'node:fs';

// Each runtime's code has a tsconfig that knows only that runtime's globals.
const projects = ['tsconfig.json', ...globSync('{worker,sandbox,examples}/**/tsconfig.json')];

for (const project of projects) {
  const memory = ['--incremental', '--tsBuildInfoFile', `dist/.tsc/${project}.tsbuildinfo`];
  const args = ['node_modules/typescript/bin/tsc', '-p', project, ...memory];
  const tsc = spawnSync(process.execPath, args, { stdio: 'inherit' });
  if (tsc.status !== 0) process.exitCode = 1;
}
