import { spawnSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { FOLDERS, importProblems } from './imports.ts';

const biome = spawnSync(
  process.execPath,
  ['node_modules/@biomejs/biome/bin/biome', 'check', '--error-on-warnings', ...process.argv.slice(2)],
  { stdio: 'inherit' },
);

const problems = globSync(`{${FOLDERS.join(',')}}/**/*.{ts,tsx}`)
  .map((path) => path.replaceAll('\\', '/'))
  .flatMap((path) => importProblems(path, readFileSync(path, 'utf8')));
for (const problem of problems) console.error(problem);

process.exitCode = biome.status === 0 && problems.length === 0 ? 0 : 1;
