// What release 0.3.0 stored must open and verify for ever. format-3/README.md says how it was made.
import { execFileSync } from 'node:child_process';
import { beforeAll, describe, expect, test } from 'vitest';
import { FORMATS } from '../../schema/formats.ts';
import { scratchCli } from '../kits/cli.ts';
import { hostAt, seedNamed } from '../kits/host.ts';
import { giveKeys } from '../kits/sealed.ts';
import { describeExports, goldenFiles } from './exports.ts';

const files = goldenFiles('format-3');
const { pathOf, linesOf, released } = files;

const RERUN = {
  wasm: { checksRerun: 3, replicationsRerun: 1, looksRerun: 0 },
  prompts: { checksRerun: 3, replicationsRerun: 1, looksRerun: 2 },
  commands: { checksRerun: 3, replicationsRerun: 1, looksRerun: 2 },
};
const TREES = Object.keys(RERUN);

test('the golden trees have every message type and kind of object that format 3 adds, and each a win', () => {
  const namesOf = ({ Message, Object: Stored }) => [
    ...Message.options.map((option) => (option.options?.[0] ?? option).shape.type.value),
    ...Stored.options.map(({ shape }) => shape.protocol.value),
  ];
  const held = TREES.flatMap(linesOf).map(({ envelope, object }) => envelope?.body.type ?? object?.protocol);
  const added = namesOf(FORMATS[2]).filter((name) => !namesOf(FORMATS[1]).includes(name));
  expect(added).toHaveLength(7);
  expect(held).toEqual(expect.arrayContaining(added));
  expect(TREES.map((tree) => released(tree).map(({ code }) => code))).toEqual([
    ['ROOT_BASELINE', 'UNDECIDED', 'WIN'],
    ['ROOT_BASELINE', 'UNDECIDED', 'CONFIRMED'],
    ['ROOT_BASELINE', 'UNDECIDED', 'CONFIRMED'],
  ]);
});

describeExports(files, RERUN);

describe('their state folder', () => {
  const petri = scratchCli({ PETRI_HOST_KEY: seedNamed('host') });
  let client;
  beforeAll(async () => {
    execFileSync('tar', ['-xzf', pathOf('state.tar.gz'), '-C', petri.dir]);
    await giveKeys(petri, ['third']);
    ({ client } = hostAt((await petri.open()).url));
  });

  test.each(TREES)('%s opens with the same versions, and passes fsck', async (tree) => {
    expect(await client.versions(tree)).toMatchObject(released(tree));
    expect(await petri.json(['fsck', '--tree', tree])).toMatchObject({ ok: true });
  });

  test('every trial of the winning command replays for a new key', async () => {
    const found = await petri.json(['verify', 'n002', '--tree', 'commands', '--run-commands', '--no-sign'], {
      as: 'third',
    });
    expect(found).toMatchObject({ trials: 6, replayed: 6, parentReplayed: 6, differing: 0, parentDiffering: 0 });
  });
});
