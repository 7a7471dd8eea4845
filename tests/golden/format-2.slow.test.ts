// What release 0.2.0 stored must open and verify for ever. format-2/README.md says how it was made.
import { execFileSync } from 'node:child_process';
import { beforeAll, describe, expect, test } from 'vitest';
import { FORMATS } from '../../schema/formats.ts';
import { StatusCode } from '../../schema/views.ts';
import { scratchCli } from '../kits/cli.ts';
import { hostAt, seedNamed } from '../kits/host.ts';
import { giveKeys } from '../kits/sealed.ts';
import { describeExports, goldenFiles } from './exports.ts';
import { tablesIn } from './tables.ts';

const files = goldenFiles('format-2');
const { pathOf, linesOf, released } = files;

const RERUN = {
  open: { checksRerun: 18, replicationsRerun: 2, looksRerun: 0 },
  sealed: { checksRerun: 5, replicationsRerun: 0, looksRerun: 2 },
};
const TREES = Object.keys(RERUN);

test('the golden trees have every message type, kind of object and status code of format 2', () => {
  const lines = TREES.flatMap(linesOf);
  const { Message, Object: Stored } = FORMATS[1];
  const types = Message.options.map((option) => (option.options?.[0] ?? option).shape.type.value);
  const kinds = Stored.options.map(({ shape }) => shape.protocol.value);
  expect(new Set(lines.flatMap(({ envelope }) => envelope?.body.type ?? []))).toEqual(new Set(types));
  expect(new Set(lines.flatMap(({ object }) => object?.protocol ?? []))).toEqual(new Set(kinds));
  const codes = StatusCode.exclude(['UNDECIDED', 'NOT_REPRODUCED']).options;
  expect(new Set(TREES.flatMap(released).map(({ code }) => code))).toEqual(new Set(codes));
});

describeExports(files, RERUN);

describe('their state folder', () => {
  const petri = scratchCli({ PETRI_HOST_KEY: seedNamed('host') });
  let client;
  let stored;
  let stop;
  beforeAll(async () => {
    execFileSync('tar', ['-xzf', pathOf('state.tar.gz'), '-C', petri.dir]);
    stored = tablesIn(petri);
    await giveKeys(petri, ['first', 'second']);
    const server = await petri.open();
    stop = server.stop;
    ({ client } = hostAt(server.url));
  });

  test('opens with the same versions, and checks the one that was waiting', async () => {
    expect(await client.checked('open', 'n018')).toMatchObject({ code: 'INSUFFICIENT_VERIFICATIONS', scoreBp: 5000 });
    expect((await client.versions('open')).slice(0, -1)).toMatchObject(released('open').slice(0, -1));
    expect(await client.versions('sealed')).toMatchObject(released('sealed'));
  });

  test('takes new reports', async () => {
    const verify = (as) => petri.json(['verify', 'n018', '--tree', 'open'], { as });
    await verify('first');
    expect(await verify('second')).toMatchObject({ code: 'WIN' });
  });

  // Its checks are those of the exports, which are run again above.
  test.each(TREES)('%s passes fsck, with the link between the trees', async (tree) => {
    expect(await petri.json(['fsck', '--tree', tree])).toMatchObject({ ok: true, links: [{ checked: true }] });
  });

  test('has lost the table that nothing uses, and no other', async () => {
    await stop();
    const kept = tablesIn(petri);
    expect(stored.filter((table) => !kept.includes(table))).toEqual(['attempts']);
  });
});
