// How the peak memory of export, restore and fsck follows the size of a tree.

import { appendFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { endLine, headerLine, objectLine } from '../../cli/backup/format.ts';
import type { Backup } from '../../client/backups.ts';
import { lineAt } from '../../tree/audit/audit.ts';
import { type Figure, megabytes, round } from '../tools/figures.ts';
import { MadeTree, TREE } from '../tools/made-tree.ts';
import { peakOf, type Run } from '../tools/run.ts';
import { ADMIN_TOKEN, newFolder, withServer } from '../tools/server.ts';

/** Of 2 KB each, for every version. */
const REPLIES = 150;

async function writeExport(path: string, { lines, objects }: Backup): Promise<void> {
  writeFileSync(path, `${headerLine(TREE)}\n`);
  let count = 0;
  for await (const object of objects) {
    appendFileSync(path, `${objectLine(object)}\n`);
    count++;
  }
  const { chain: head } = JSON.parse(lineAt(lines, lines.length) ?? '');
  appendFileSync(path, `${[...lines, endLine({ entries: lines.length, head, objects: count })].join('\n')}\n`);
}

const COMMANDS = ['fsck', 'restore', 'export'] as const;

/** In megabytes, beside the size of the export in bytes. */
async function peaksOf(run: Run, backup: Backup): Promise<Record<(typeof COMMANDS)[number] | 'bytes', number>> {
  const user = `keeper-${backup.lines.length}`;
  const file = join(run.dir, `${user}.jsonl`);
  await writeExport(file, backup);
  return withServer(newFolder(run), async ({ url }) => {
    const peak = (...args: string[]) => peakOf(run, args, user, { PETRI_URL: url, PETRI_ADMIN_TOKEN: ADMIN_TOKEN });
    return {
      bytes: statSync(file).size,
      fsck: await peak('fsck', file),
      restore: await peak('restore', file),
      export: await peak('export', `${file}.again`),
    };
  });
}

export async function backups(run: Run): Promise<Figure[]> {
  const few = run.quick ? 10 : 100;
  const made = new MadeTree(REPLIES);
  const small = await peaksOf(run, await made.grow(few));
  const large = await peaksOf(run, await made.grow(10 * few));
  return COMMANDS.map((command) => ({
    name: `Peak memory of ${command}, from ${round(few)} to ${round(10 * few)} versions`,
    value: large[command] / small[command],
    target: run.quick ? undefined : { most: 1.5 },
    from: `${round(small[command])} MB to ${round(large[command])} MB, for exports of ${megabytes(small.bytes)} and ${megabytes(large.bytes)}`,
  }));
}
