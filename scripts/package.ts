// What a published package holds beyond a checkout's build: the exports' types and the bundled packages' licences.
import { execFileSync } from 'node:child_process';
import { existsSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import { FOLDERS } from './layers.ts';

rmSync('dist/types', { recursive: true, force: true });
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'cli/exports'], { stdio: ['ignore', 2, 2] });

const source = globSync(`{${FOLDERS.join(',')},scripts/build}/**/*.{ts,tsx}`)
  .filter((path) => !/\.test\.ts$|[\\/]testing[\\/]/.test(path))
  .map((path) => readFileSync(path, 'utf8'))
  .join('\n');
const bundled = new Set(Object.keys(manifest.devDependencies).filter((name) => source.includes(`'${name}`)));

const notices: string[] = [];
for (const name of bundled) {
  const folder = join('node_modules', name);
  if (!existsSync(folder)) continue;
  const { version, license, dependencies = {} } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  for (const dependency of Object.keys(dependencies)) bundled.add(dependency);
  const texts = globSync('{LICEN[CS]E,licen[cs]e,NOTICE}*', { cwd: folder }).map((file) =>
    readFileSync(join(folder, file), 'utf8'),
  );
  notices.push([`# ${name} ${version} (${license})`, ...texts].join('\n\n'));
}
// Pyodide's package has no licence file, and its wasm holds many other works.
notices.push(readFileSync('sandbox/engine2/python/NOTICES.txt', 'utf8'));
writeFileSync(
  'dist/THIRD-PARTY-NOTICES.txt',
  `The files in dist/ may hold code from these packages.\n\n${notices.join('\n\n')}`,
);
