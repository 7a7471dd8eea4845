// What a published package holds beyond a checkout's build: the exports' types and the bundled packages' licences.
import { execFileSync } from 'node:child_process';
import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import manifest from '../package.json' with { type: 'json' };
import { FOLDERS } from './layers.ts';
import { engineNotices, noticesOf } from './notices.ts';

rmSync('dist/types', { recursive: true, force: true });
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'cli/exports'], { stdio: ['ignore', 2, 2] });

const source = globSync(`{${FOLDERS.join(',')}}/**/*.{ts,tsx}`)
  .filter((path) => !/^tests|\.test\.ts$|[\\/](testing|source)[\\/]/.test(path))
  .map((path) => readFileSync(path, 'utf8'))
  .join('\n');
const bundled = new Set(Object.keys(manifest.devDependencies).filter((name) => source.includes(`'${name}`)));

const notices = [...noticesOf(bundled), engineNotices('NOTICES.txt'), engineNotices('NOTICES-PYTHON.txt')];
writeFileSync(
  'dist/THIRD-PARTY-NOTICES.txt',
  `The files in dist/ may hold code from these packages.\n\n${notices.join('\n\n')}`,
);
