// What holds for the exports of every format that has several golden trees.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { scratchCli } from '../kits/cli.ts';
import { ADMIN_TOKEN, hostAt } from '../kits/host.ts';
import { withoutProse } from './format-1/files.ts';

export function goldenFiles(folder) {
  const pathOf = (name) => join(import.meta.dirname, folder, name);
  const read = (name) => readFileSync(pathOf(name), 'utf8');
  const linesOf = (tree) =>
    read(`${tree}.jsonl`)
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { pathOf, read, linesOf, released: (tree) => JSON.parse(read(`${tree}.json`)).map(withoutProse) };
}

/** `rerun` says for each tree what `fsck --rerun` must count. */
export function describeExports({ pathOf, read, released }, rerun) {
  const trees = Object.keys(rerun);
  describe('their exports', () => {
    const petri = scratchCli({ PETRI_ADMIN_TOKEN: ADMIN_TOKEN });
    let client;
    beforeAll(async () => {
      ({ client } = hostAt((await petri.open()).url));
      for (const tree of trees) await petri.ok(['restore', pathOf(`${tree}.jsonl`)]);
    });

    test.each(trees)('%s restores with the statuses and the numbers that the release gave it', async (tree) => {
      expect(await client.versions(tree)).toMatchObject(released(tree));
    });

    test.each(trees)('%s is exported again byte for byte', async (tree) => {
      await petri.ok(['export', `${tree}.jsonl`, '--tree', tree]);
      expect(readFileSync(join(petri.dir, `${tree}.jsonl`), 'utf8')).toBe(read(`${tree}.jsonl`));
    });

    test.each(trees)('%s passes fsck --rerun', async (tree) => {
      const found = await petri.json(['fsck', pathOf(`${tree}.jsonl`), '--rerun', '--run-commands']);
      expect(found).toMatchObject({ ok: true, ...rerun[tree] });
    });
  });
}
