import { spawnSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { importProblems } from './imports.ts';
import { FOLDERS } from './layers.ts';

const biome = spawnSync(
  process.execPath,
  ['node_modules/@biomejs/biome/bin/biome', 'check', '--error-on-warnings', ...process.argv.slice(2)],
  { stdio: 'inherit' },
);

const problems = await importProblems(process.cwd());

// fast-check's assert is asynchronous, and a test that does not wait for it passes whatever the property does.
for (const path of globSync(`{${FOLDERS.join(',')},scripts}/**/*.test.ts`)) {
  if (/^\s*fc\.assert\(/m.test(readFileSync(path, 'utf8').replace(/=>\n/g, '=>')))
    problems.push(`${path}: await each fc.assert`);
}
for (const problem of problems) console.error(problem);

process.exitCode = biome.status === 0 && problems.length === 0 ? 0 : 1;
