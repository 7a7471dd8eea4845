import { createHash } from 'node:crypto';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ENGINE_FILES, ENGINE_NUMBERS, NEWEST_ENGINE, STATIC_FILES, STATIC_FOLDER } from '../../sandbox/engines.ts';
import { ENGINE_SOURCES, engineFolder, readFrozen, readManifest } from './frozen.ts';
import { DIST, hashOf } from './stale.ts';

/** A reader never sees half a file. */
function save(path: string, contents: string | Uint8Array): void {
  const target = join(DIST, path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(`${target}.${process.pid}`, contents);
  renameSync(`${target}.${process.pid}`, target);
}

/** Checks each engine's files, and copies those of its isolates to dist/ with a hash of them all, which names the loaded isolates. */
export function copyEngines(): void {
  const loaded = [...ENGINE_FILES, ...STATIC_FILES];
  const hash = createHash('sha256');
  for (const engine of ENGINE_NUMBERS) {
    for (const [name, bytes] of readFrozen(engineFolder(engine))) {
      const path = loaded.find((it) => it.replace(`${STATIC_FOLDER}/`, '') === `engine${engine}/${name}`);
      if (!path) continue;
      save(path, bytes);
      hash.update(bytes);
    }
  }
  save('engines.txt', hash.digest('hex').slice(0, 16));
}

/** Someone who edits the sources would otherwise wonder why nothing changes. */
export function warnOfChangedSources(): void {
  if (hashOf(ENGINE_SOURCES) === readManifest(engineFolder(NEWEST_ENGINE)).sources) return;
  console.error(
    `petri: the files in ${ENGINE_SOURCES.join(', ')} are not those that engine ${NEWEST_ENGINE} was built from. Petri and its tests run the built engine, so the edits have no effect. See sandbox/source/README.md.`,
  );
}
