import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { contentId } from '../../schema/ids.ts';
import { commandTree } from '../testing/command-tree.ts';
import { memoryTree, sideOf } from '../testing/memory-tree.ts';
import { replayShows, weighReplay } from './commands.ts';
import { buildReport } from './measure.ts';
import { replicationId } from './replication.ts';
import { headOf } from './survey.ts';
import { termsOf } from './terms.ts';

const prices = [{ model: 'a-model', input: 3000, output: 15_000 }];
const astray = { replayed: undefined };

describe('recordings', () => {
  test('a win that two listed keys replay becomes the head', async () => {
    const tree = await commandTree({ prices });
    const version = await tree.recorded(14);
    expect(version.found.costPerTask).toBe(90 * 3000 + 10 * 15_000);
    await tree.replay(version, 'first');
    expect(version.code).toBe('INSUFFICIENT_VERIFICATIONS');
    const { claim } = await tree.replay(version, 'second');
    expect(claim).toMatchObject({ trials: 100, replayed: 100, parentReplayed: 100, differing: 0, flaky: 0 });
    expect([version.code, headOf(tree.state)]).toEqual(['WIN', version]);
  });

  test('the first recording of a run stands, also for a second version with that harness', async () => {
    const tree = await commandTree();
    const version = await tree.submit({ code: 'twice' });
    await tree.record(version, 6, { runs: 2 });
    await tree.record(version, 20);
    await tree.addUp(version);
    expect(version.found.passed).toEqual([6, 6, 20, 20, 20]);
    const again = await tree.submit({ code: 'twice' });
    await tree.addUp(again);
    expect(again.found.passed).toEqual([6, 6, 20, 20, 20]);
  });

  test('the host cannot sign other scores than the recorded ones, or score a part', async () => {
    const tree = await commandTree();
    const version = await tree.submit();
    await tree.record(version, 6, { runs: 4 });
    await expect(tree.score(version, 6)).rejects.toThrow('not what was recorded');
    await tree.record(version, 6);
    await expect(tree.score(version, 20)).rejects.toThrow('not what was recorded');
  });

  test.each([
    ['another harness', (trial) => ({ ...trial, harness: '1'.repeat(64) })],
    ['another task or run', (trial) => ({ ...trial, task: '1'.repeat(64) })],
    ['another task or run', (trial) => ({ ...trial, run: 0 })],
    ['of model other', (trial) => ({ ...trial, model: 'other' })],
    ['by its bills', (trial) => ({ ...trial, bills: [...trial.bills, ...trial.bills] })],
    ['has no price', (trial) => ({ ...trial, bills: [{ ...trial.bills[0], model: 'other' }] })],
  ])('a forged trial is refused: %s', async (why, alter) => {
    const tree = await commandTree({ prices, tasks: 2, root: 1 });
    await expect(tree.record(await tree.submit(), 2, { alter })).rejects.toThrow(why);
  });

  test("a trial's own price never replaces the tree's", async () => {
    const tree = await commandTree({ prices, tasks: 2, root: 1 });
    const version = await tree.submit();
    await tree.record(version, 2, { alter: (trial) => ({ ...trial, prices: [{ ...prices[0], input: 0 }] }) });
    await tree.addUp(version);
    expect(version.check.tokenDeltaBp).toBe(0);
  });

  test('partial scores count', async () => {
    const tree = await commandTree({ root: () => 2500 });
    const { check } = await tree.recorded((task) => (task < 10 ? 7500 : 2500));
    expect(check).toMatchObject({
      candMedianBp: 5000,
      deltaMedianBp: 2500,
      gained: 10,
      finding: { verdict: 'better' },
    });
  });

  test('a replication is scored from its own trials of both harnesses', async () => {
    const tree = await commandTree({ prices });
    const version = await tree.recorded(14);
    const about = { genesis: tree.state.genesis };
    const post = (of, passes, last) => {
      const { recording, stored } = tree.recording(of, passes, { model: 'other' });
      const message = { type: 'ReplicationRecorded', ...about, node: version.id, model: 'other', last };
      return tree
        .append('first', { ...message, tape: contentId(recording) }, [recording, ...stored])
        .then(() => recording);
    };
    await expect(post(await tree.submit(), 20, false)).rejects.toThrow('neither the version nor its baseline');
    const sides = [await post(version, 12, false), await post(tree.state.root, 4, true)].map(({ trials }) =>
      [...Map.groupBy(trials, ({ task }) => task)].map(([task, runs]) => ({
        task,
        runs: runs.map(({ task: _, run: __, ...result }) => result),
      })),
    );
    const check = ([ours, theirs], netPasses) => {
      const { measurement, report, objects } = buildReport(
        termsOf(tree.state.settings, version),
        version.id,
        ours,
        theirs,
      );
      const replication = replicationId(version.id, tree.state.keys.verifiers[0], 'other');
      const score = { report, netPasses, ...measurement };
      return tree.append('host', { type: 'ReplicationChecked', ...about, replication, outcome: 'ok', score }, objects);
    };
    await expect(check(sides.toReversed(), -40)).rejects.toThrow('not what was recorded');
    await check(sides, 40);
    expect(version.replications[0].check.score.deltaMedianBp).toBe(4000);
  });
});

describe('who has a say', () => {
  test('empty lists admit nobody but the owner', async () => {
    const tree = await commandTree({ authors: [], verifiers: [] });
    await expect(tree.submit()).rejects.toThrow('listed authors');
    const version = await tree.recorded(14, { by: 'owner' });
    await expect(tree.record(version, 14, { by: 'author' })).rejects.toThrow('recorders may add trials');
    expect((await tree.replay(version, 'first')).standing).toBe('unlisted');
  });

  test("only a command tree has trials and a replay's counts", async () => {
    const commands = await commandTree();
    await expect(commands.vote(commands.state.root, 'first')).rejects.toThrow("a replay's counts");
    const wasm = await memoryTree({ format: 3 });
    await expect(wasm.vote(wasm.state.root, 'first', { replayed: 100 })).rejects.toThrow("a replay's counts");
    const ids = { genesis: wasm.state.genesis, harness: '0'.repeat(64), recording: '0'.repeat(64) };
    await expect(wasm.append('owner', { type: 'TrialsRecorded', ...ids, count: 0, source: 'sample' })).rejects.toThrow(
      'Only a command tree',
    );
  });
});

describe('reports', () => {
  test.each([
    ['90% replayed', 'counted', { ours: (task) => task < 2 && astray }],
    ['89% replayed', 'unreplayed', { ours: (task, run) => (task < 2 || (task === 2 && run === 0)) && astray }],
    ["85% of the baseline's replayed", 'unreplayed', { theirs: (task) => task < 3 && astray }],
    ['5% differing', 'counted', { ours: (task) => task === 0 && { score: 0 } }],
    ['6% differing', 'mismatch', { ours: (task, run) => (task === 0 || (task === 1 && run === 0)) && { score: 0 } }],
    ["10% of the baseline's differing", 'mismatch', { theirs: (task) => task > 17 && { score: 10_000 } }],
    ["another harness's trials", 'mismatch', { ours: () => ({ foreign: true }) }],
  ])('a report with %s is %s', async (_, standing, found) => {
    const tree = await commandTree();
    const version = await tree.recorded(14);
    expect((await tree.replay(version, 'first', found)).standing).toBe(standing);
    expect(version.status).toBe(standing === 'mismatch' ? 'contested' : 'pending');
    await tree.replay(version, 'first');
    expect([version.status, version.counted.size]).toEqual(['pending', 1]);
  });

  test('its counts, its numbers and its trials must be true', async () => {
    const tree = await commandTree();
    const version = await tree.recorded(14);
    const ours = (task) => task < 5 && { score: 0, replayed: undefined };
    await expect(tree.replay(version, 'first', { ours, replayed: 100 })).rejects.toThrow('"replayed":75');
    await expect(tree.replay(version, 'first', { ours, differing: 0 })).rejects.toThrow('"differing":25');
    await expect(tree.replay(version, 'first', { ours, candMedianBp: 7000 })).rejects.toThrow('candMedianBp is 4500');
    for (const other of [{ tokens: 50 }, { trial: '1'.repeat(64) }])
      await expect(tree.replay(version, 'first', { ours: () => other })).rejects.toThrow('the recorded trials');
  });

  test("a win must hold on every counted report's own numbers, and a second report changes nothing", async () => {
    const tree = await commandTree();
    const version = await tree.recorded(11);
    await tree.replay(version, 'first');
    await tree.replay(version, 'second');
    expect(version.code).toBe('WIN');
    await tree.replay(version, 'third', { ours: (task) => task === 10 && { score: 0 } });
    expect((await tree.replay(version, 'third')).standing).toBe('repeat');
    expect([version.status, version.code, headOf(tree.state)]).toEqual(['rejected', 'NOT_REPRODUCED', tree.state.root]);
    expect((await tree.submit({ parent: version })).baseline).toBe(tree.state.root);
  });

  test('a flaky task makes no false win, even when it passes for each verifier', async () => {
    const tree = await commandTree();
    const version = await tree.recorded(11);
    for (const key of ['first', 'second'])
      await tree.replay(version, key, { ours: (task) => task === 10 && { flaky: true } });
    expect(version.code).toBe('NOT_REPRODUCED');
  });

  test('flaky tasks block no true win, even when they go against it for each verifier', async () => {
    const tree = await commandTree();
    const version = await tree.recorded(11);
    const ours = (task) => task < 2 && { score: 0, flaky: true };
    for (const key of ['first', 'second']) await tree.replay(version, key, { ours });
    expect([version.code, version.votes[0].claim.flaky]).toEqual(['WIN', 2]);
  });

  test('more than a tenth of the tasks cannot be excused as flaky', async () => {
    const tree = await commandTree();
    const version = await tree.recorded(14);
    const { standing, claim } = await tree.replay(version, 'first', {
      ours: (task) => task < 3 && { score: 0, flaky: true },
    });
    expect([standing, claim.flaky, claim.differing]).toEqual(['mismatch', 0, 15]);
  });

  test('any replay is weighed by its shares of differing and of stray trials', async () => {
    const marks = fc.array(fc.integer({ min: 0, max: 39 }), { minLength: 100, maxLength: 100 });
    const recorded = { candidate: sideOf(20), parent: [] };
    const shown = new Set();
    await fc.assert(
      fc.property(marks, (drawn) => {
        const candidate = recorded.candidate.map(({ task, runs }, i) => ({
          task,
          runs: runs.map((run, r) => {
            const mark = drawn[5 * i + r];
            return { ...run, outcome: mark === 20 || mark === 21 ? 'fail' : 'pass', replayed: mark < 37 || undefined };
          }),
        }));
        const runs = candidate.flatMap((task) => task.runs);
        const failed = runs.filter(({ outcome }) => outcome === 'fail').length;
        const stray = runs.filter(({ replayed }) => !replayed).length;
        const shows = replayShows(weighReplay({ candidate, parent: [] }, recorded).replay, false);
        shown.add(shows);
        expect(shows).toBe(failed > 5 ? 'differs' : stray > 10 ? 'scored' : 'replayed');
      }),
      { seed: 3, numRuns: 200 },
    );
    expect(shown.size).toBe(3);
  });
});
