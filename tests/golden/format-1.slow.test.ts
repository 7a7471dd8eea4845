// What the first release stored must open and verify for ever. format-1/README.md says how it was made.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { scratchCli } from '../kits/cli.ts';
import { ADMIN_TOKEN, BODIES, hostAt, indexFile, keyNamed, seedNamed } from '../kits/host.ts';
import { END, EXPORT, FOLDER, RELEASED, TOTALS, tree, withoutProse } from './format-1/files.ts';
import { tablesIn } from './tables.ts';

test('the golden tree has every status code of format 1', () => {
  const decided = 'ROOT_BASELINE WIN CHEAPER REGRESSION WITHIN_NOISE CONTESTED WITHDRAWN';
  const pending = 'UNCHECKED NOT_SCORED INSUFFICIENT_VERIFICATIONS';
  const patches = 'patch-out-of-bounds patch-too-large';
  const blocked = 'sandbox-violation contract-violation typecheck-failed answer-leak too-costly';
  const codes = [decided, pending, patches, blocked].join(' ').split(' ');
  expect(new Set(RELEASED.map(({ code }) => code))).toEqual(new Set(codes));
});

describe('its export', () => {
  const petri = scratchCli({ PETRI_ADMIN_TOKEN: ADMIN_TOKEN });
  let client;
  beforeAll(async () => {
    ({ client } = hostAt((await petri.open()).url));
    await petri.ok(['restore', EXPORT]);
  });

  test('restores, and every version has the status and the numbers that the release gave it', async () => {
    expect(await client.versions(tree)).toMatchObject(RELEASED.map(withoutProse));
  });

  test('is exported again byte for byte', async () => {
    await petri.ok(['export', 'again.jsonl']);
    expect(readFileSync(join(petri.dir, 'again.jsonl'), 'utf8')).toBe(readFileSync(EXPORT, 'utf8'));
  });

  test('passes fsck --rerun', async () => {
    expect(await petri.json(['fsck', 'again.jsonl', '--rerun'])).toMatchObject({
      ok: true,
      head: END.head,
      totals: TOTALS,
      checksRerun: 19,
    });
  });
});

describe('its state folder', () => {
  const petri = scratchCli();
  let client;
  let stored;
  let stop;
  let url;
  beforeAll(async () => {
    execFileSync('tar', ['-xzf', join(FOLDER, 'state.tar.gz'), '-C', petri.dir]);
    stored = tablesIn(petri);
    for (const label of ['first', 'second']) {
      const file = { protocol: 'petri/key/1', label, key: (await keyNamed(label)).pub, seed: seedNamed(label) };
      petri.write({ [`home-${label}/key.json`]: JSON.stringify(file) });
    }
    ({ url, stop } = await petri.open());
    ({ client } = hostAt(url));
  });

  async function propose(files) {
    const idea = { parent: 'root', area: 'prompt', motif: 'today', hypothesis: 'The second reply is better.', files };
    return client.checked(tree, (await client.propose(tree, await keyNamed('author'), idea)).id);
  }

  test('opens with the same versions, and checks the one that was waiting', async () => {
    expect(await client.checked(tree, 'n019')).toMatchObject({ code: 'INSUFFICIENT_VERIFICATIONS', scoreBp: 10_000 });
    expect((await client.versions(tree)).slice(0, -1)).toMatchObject(RELEASED.slice(0, -1).map(withoutProse));
  });

  test('takes a new version, which two keys verify', async () => {
    const { id } = await propose([indexFile(`// Today.\n  ${BODIES.win}`)]);
    await petri.ok(['verify', id], { as: 'first' });
    expect(await petri.json(['verify', id], { as: 'second' })).toMatchObject({
      status: 'accepted',
      code: 'WIN',
      results: RELEASED[1].results,
    });
  });

  test.each(['harness/lib/x.ts', 'harness/notes.md', 'harness/globals.d.ts'])(
    "checks a new version by engine 1's rules, which allow no %s",
    async (path) => {
      expect(await propose([{ path, contents: '' }])).toMatchObject({
        code: 'patch-out-of-bounds',
        reason: expect.stringContaining('not of the form harness/NAME.ts'),
      });
    },
  );

  test('passes fsck --rerun, with the new entries', async () => {
    expect(await petri.json(['fsck', '--rerun', '--url', url])).toMatchObject({ ok: true, checksRerun: 24 });
  });

  test('has lost the table that nothing uses, and no other', async () => {
    await stop();
    const kept = tablesIn(petri);
    expect(stored.filter((table) => !kept.includes(table))).toEqual(['attempts']);
  });
});
