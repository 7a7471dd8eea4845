import { generateX25519Identity } from 'age-encryption';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { auditLog } from '../audit/audit.ts';
import { memoryTree, pubs } from '../testing/memory-tree.ts';
import { FAIL, grantsTo, PASS, sealedTree, TOTALS } from '../testing/sealed-tree.ts';
import { treeView } from '../views/views.ts';
import { headOf } from './survey.ts';

const left = (tree) => treeView(tree.state).looksLeft;

describe('the public tasks', () => {
  test("make a candidate of a version that gains one task's worth, however the runs share it", async () => {
    const tree = await sealedTree();
    const spread = await tree.submit();
    await tree.score(spread, (task, run) => task < 5 || (task < 10 && run === 0));
    expect(tree.view(spread)).toMatchObject({ status: 'pending', code: 'UNCONFIRMED', deltaBp: 0, actor: 'recorder' });
    const short = await tree.settle((task, run) => task < 5 || (task < 9 && run === 0));
    expect(tree.view(short)).toMatchObject({ status: 'rejected', code: 'WITHIN_NOISE' });
    expect(tree.view(short).reason).toContain('gains 0.8 tasks');
    await expect(tree.open(short)).rejects.toThrow('no candidate');
  });

  test('accept nothing, even a version that passes them all', async () => {
    const tree = await sealedTree();
    expect((await tree.settle(20)).code).toBe('UNCONFIRMED');
    expect((await tree.settle(0)).code).toBe('REGRESSION');
    expect(headOf(tree.state)).toBe(tree.state.root);
  });

  test('make a candidate on cost only of a version that saves the margin and loses no more than its own', async () => {
    const tree = await sealedTree();
    const code = async (passes, tokens) => (await tree.settle(passes, { metric: 'tokens', tokens })).code;
    expect([await code(5, 90), await code(3, 90)]).toEqual(['UNCONFIRMED', 'UNCONFIRMED']);
    expect([await code(2, 90), await code(20, 91)]).toEqual(['WITHIN_NOISE', 'WITHIN_NOISE']);
  });

  test('cannot be overstated by a host that wants a look spent', async () => {
    const tree = await sealedTree();
    await tree.score(await tree.submit(), 5, { forged: { netPasses: 50 } });
    expect((await auditLog(tree.lines, tree.source)).problems).toEqual([expect.stringContaining('netPasses is 0')]);
  });
});

describe('a look', () => {
  test('that passes makes the head, whatever the public scores, and is the baseline from then on', async () => {
    const tree = await sealedTree();
    const first = await tree.looked(PASS, 15);
    const second = await tree.looked(PASS, 8);
    expect(tree.view(second)).toMatchObject({ status: 'accepted', code: 'CONFIRMED' });
    expect(tree.view(second).confirmation).toMatchObject({ look: 2, head: first.id, state: 'passed', ...TOTALS });
    expect(headOf(tree.state)).toBe(second);
    const failed = await tree.looked(FAIL, 12, { parent: second });
    expect((await tree.submit({ parent: failed })).baseline).toBe(second);
    expect(await auditLog(tree.lines, tree.source)).toMatchObject({ ok: true, totals: { accepted: 2, rejected: 1 } });
  });

  test('that fails publishes no number', async () => {
    const tree = await sealedTree();
    const version = await tree.looking();
    await expect(tree.report(version, 'first', { ...FAIL, totals: TOTALS })).rejects.toThrow('never those');
    for (const name of ['first', 'second']) await tree.report(version, name, FAIL);
    expect(tree.view(version)).toMatchObject({ status: 'rejected', code: 'NOT_CONFIRMED' });
    expect(JSON.stringify(tree.view(version).confirmation)).not.toMatch(/Bp|gained/);
  });

  test.each(['author', 'first', 'host', 'stranger'])('cannot be opened by the %s', async (by) => {
    const tree = await sealedTree();
    await expect(tree.open(await tree.settle(8), by)).rejects.toMatchObject({ code: 'forbidden' });
    expect(left(tree)).toBe(3);
  });

  test('is not opened while too few verifiers other than the author are listed', async () => {
    const tree = await sealedTree({ verifiers: ['first', 'second'] });
    const version = await tree.submit({ by: 'first' });
    await tree.score(version, 8);
    await expect(tree.open(version)).rejects.toThrow('has 1');
  });

  test('is spent when it is opened, and abandoning it gives nothing back', async () => {
    const tree = await sealedTree({ looks: 1 });
    const [version, other] = [await tree.settle(8), await tree.settle(9)];
    await tree.open(version);
    await expect(tree.abandon(version, 'author')).rejects.toMatchObject({ code: 'forbidden' });
    await tree.abandon(version);
    expect([version.code, left(tree)]).toEqual(['NOT_CONFIRMED', 0]);
    await expect(tree.open(version)).rejects.toThrow('only one');
    await expect(tree.open(other)).rejects.toThrow('no looks left');
    expect(tree.view(other)).toMatchObject({ code: 'UNCONFIRMED', actor: 'nobody' });
  });

  test('keeps the head still: no other opens meanwhile, and none opens against a head that has gone', async () => {
    const tree = await sealedTree();
    const [version, other] = [await tree.looking(), await tree.settle(9)];
    await expect(tree.open(other)).rejects.toThrow('still open');
    for (const name of ['first', 'second']) await tree.report(version, name, PASS);
    await expect(tree.open(other, 'owner', { head: tree.state.root.id })).rejects.toMatchObject({ code: 'conflict' });
    await tree.vote(version, 'third', { passes: 1 });
    expect([version.code, headOf(tree.state)]).toEqual(['CONTESTED', version]);
  });

  test('takes reports only from listed keys that agreed on the public tasks, once it is recorded', async () => {
    const tree = await sealedTree();
    const version = await tree.settle(8);
    await tree.open(version);
    await expect(tree.report(version, 'first', PASS)).rejects.toThrow('still being recorded');
    await tree.recorded(version);
    await expect(tree.report(version, 'third', PASS)).rejects.toThrow('public tasks first');
    for (const by of ['author', 'owner', 'host', 'stranger'])
      await expect(tree.report(version, by, PASS)).rejects.toThrow('Only a listed verifier');
    await tree.report(version, 'first', PASS);
    await tree.report(version, 'first', PASS);
    expect(version.code).toBe('UNCONFIRMED');
  });
});

describe('verifiers that disagree', () => {
  test('contest a look until two agree, and the dissent stays in view', async () => {
    const tree = await sealedTree();
    const version = await tree.looking();
    await tree.report(version, 'first', PASS);
    await tree.report(version, 'second', FAIL);
    expect(tree.view(version)).toMatchObject({ status: 'contested', confirmation: { state: 'contested' } });
    await tree.report(version, 'third', FAIL);
    expect(version.code).toBe('NOT_CONFIRMED');
    expect(tree.view(version).confirmation.reports.map(({ dissents }) => dissents)).toEqual([true, false, false]);
  });

  test('on the totals alone do not agree', async () => {
    const tree = await sealedTree();
    const version = await tree.looking();
    await tree.report(version, 'first', PASS);
    await tree.report(version, 'second', { ...PASS, totals: { ...TOTALS, gained: 30 } });
    expect(version.code).toBe('CONTESTED');
    await tree.report(version, 'second', PASS);
    expect(version.code).toBe('CONFIRMED');
  });

  test('lose their say in an open look when they leave the list', async () => {
    const tree = await sealedTree();
    const version = await tree.looking();
    await tree.report(version, 'first', PASS);
    await tree.setKeys({ verifiers: await pubs(['second', 'third']) });
    await tree.report(version, 'second', PASS);
    expect(version.code).toBe('UNCONFIRMED');
  });

  test('cannot, with one key, turn or overturn the result of the honest two', () =>
    fc.assert(
      fc.asyncProperty(
        fc.boolean(),
        fc.shuffledSubarray(['first', 'second', 'third', 'third', 'third'], { minLength: 5 }),
        async (passes, order) => {
          const tree = await sealedTree();
          const version = await tree.looking();
          const [truth, lie] = passes ? [PASS, FAIL] : [FAIL, PASS];
          for (const by of order) {
            await tree.report(version, by, by === 'third' ? lie : truth);
            expect(version.code).not.toBe(passes ? 'NOT_CONFIRMED' : 'CONFIRMED');
          }
          expect(version.code).toBe(passes ? 'CONFIRMED' : 'NOT_CONFIRMED');
        },
      ),
      { seed: 1, numRuns: 8 },
    ));
});

describe('the sealed key', () => {
  test('must go to each new verifier and recorder, and never to the host or an unlisted key', async () => {
    const tree = await sealedTree();
    const change = async (recorders, granted) =>
      tree.send('owner', 'KeysChanged', {
        revision: 1,
        keys: { ...tree.state.keys, recorders: await pubs(recorders) },
        grants: granted && (await grantsTo(granted)),
      });
    await expect(change(['late'])).rejects.toThrow('needs a grant');
    await expect(change(['host'], ['host'])).rejects.toThrow('not due a grant');
    await expect(change([], ['stranger'])).rejects.toThrow('not due a grant');
    await change(['late'], ['late']);
    const version = await tree.looked(PASS, 8, { by: 'late' });
    expect(tree.view(version).reason).toContain('Its author holds the sealed key');
  });

  test('is revealed only by the owner, with no look open, and that ends the looks', async () => {
    const tree = await sealedTree();
    const [version, other] = [await tree.looking(), await tree.settle(9)];
    await expect(tree.reveal({ close: true })).rejects.toThrow('still open');
    await tree.abandon(version);
    await expect(tree.reveal()).rejects.toThrow('--close');
    await expect(tree.reveal({ close: true }, 'first')).rejects.toMatchObject({ code: 'forbidden' });
    await expect(tree.reveal({ close: true, identity: await generateX25519Identity() })).rejects.toThrow('not the key');
    await tree.reveal({ close: true });
    await expect(tree.open(other)).rejects.toThrow('no looks left');
    expect(treeView(tree.state)).toMatchObject({ looksLeft: 0, sealed: { revealed: true } });
  });
});

test('the digest says what verdicts rest on, and that fitting the public tasks gains nothing', async () => {
  const tree = await sealedTree({ looks: 2 });
  await tree.looked(PASS);
  expect(tree.digest().text).toMatch(/40 sealed tasks, with 1 of 2 looks left.*sealed \+20 points over n000.*FITTING/s);
  await tree.looked(FAIL, 9);
  expect(tree.digest().text).toMatch(/did not beat n001 on the sealed tasks.*NO LOOKS ARE LEFT/s);
  expect((await memoryTree()).digest().text).toContain('only on tasks that their authors could read');
});

describe("a version that restores the root's harness under a rejected parent", () => {
  async function undone(tree, passes = 10) {
    const parent = await tree.settle(2);
    return { parent, version: await tree.settle(passes, { parent, area: 'prompt' }) };
  }
  const areaOf = (tree) => tree.digest().areas.find(({ area }) => area === 'prompt');

  test('keeps its status in format 1, but is marked and wins nothing for its area', async () => {
    const tree = await memoryTree({ format: 1, root: 10 });
    const { parent, version } = await undone(tree);
    expect(tree.view(version)).toMatchObject({ code: 'WIN', undoes: parent.id });
    expect(tree.view(version).reason).toContain('only undoes its parent n001');
    expect(areaOf(tree)).toMatchObject({ wins: 0, verdict: 'OPEN', best: undefined });
    expect(tree.digest().text).toContain('only undoes its parent');
  });

  test('is not marked in format 1 when it beats the root as well', async () => {
    const tree = await memoryTree({ format: 1, root: 10 });
    expect(tree.view((await undone(tree, 16)).version).undoes).toBeUndefined();
    expect(areaOf(tree).wins).toBe(1);
  });

  test('is within noise in format 2, sealed or not', async () => {
    for (const tree of [await memoryTree({ root: 10 }), await sealedTree({ root: 10 })])
      expect((await undone(tree)).version.code).toBe('WITHIN_NOISE');
  });
});
