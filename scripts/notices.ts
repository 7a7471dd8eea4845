// The licences of the code that Petri's bundles hold.
import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { NEWEST_ENGINE } from '../sandbox/engines.ts';
import { engineFolder, readManifest } from './build/frozen.ts';
import { ROOT } from './build/stale.ts';

/** One text for each of the packages, and for each that they depend on. */
export function noticesOf(packages: Iterable<string>): string[] {
  const names = new Set(packages);
  const notices: string[] = [];
  for (const name of names) {
    const folder = join(ROOT, 'node_modules', name);
    if (!existsSync(folder)) continue;
    const { version, license, dependencies = {} } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    for (const dependency of Object.keys(dependencies)) names.add(dependency);
    const texts = globSync('{LICEN[CS]E,licen[cs]e,NOTICE}*', { cwd: folder }).map((file) =>
      readFileSync(join(folder, file), 'utf8'),
    );
    notices.push([`# ${name} ${version} (${license})`, ...texts].join('\n\n'));
  }
  return notices;
}

/** An engine keeps the licences of the versions that it was built from. Those of the newest cover the others too. */
export function engineNotices(name: 'NOTICES.txt' | 'NOTICES-PYTHON.txt'): string {
  const owner = readManifest(engineFolder(NEWEST_ENGINE)).shared?.[name] ?? NEWEST_ENGINE;
  return readFileSync(join(engineFolder(owner), name), 'utf8');
}
