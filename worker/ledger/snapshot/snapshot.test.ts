import { DatabaseSync } from 'node:sqlite';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { sha256Hex } from '../../../schema/bytes.ts';
import { PetriError } from '../../../schema/errors.ts';
import { contentId } from '../../../schema/ids.ts';
import { auditEntries } from '../../../tree/audit/audit.ts';
import { Lookup } from '../../../tree/rules/lookup.ts';
import { Ranking } from '../../../tree/rules/ranking.ts';
import { reduce } from '../../../tree/rules/reducer.ts';
import { resolveVersion } from '../../../tree/rules/survey.ts';
import { memoryTree, pubs } from '../../../tree/testing/memory-tree.ts';
import { FAIL, PASS, sealedTree } from '../../../tree/testing/sealed-tree.ts';
import { treeView } from '../../../tree/views/views.ts';
import { LedgerStorage } from '../../db/ledger-storage.ts';
import { localSql } from '../../db/sqlite.ts';
import { noUsage } from '../usage.ts';
import { LAYOUT, Snapshot } from './snapshot.ts';

const newStorage = () => new LedgerStorage(localSql(new DatabaseSync(':memory:')), 'test');

/** Everything that can be reached from a state, as plain data. It shares no code with the snapshot. */
function dump({ changed: _changed, ...state }) {
  const versions = new Set(state.versions);
  const fields = (object) => Object.entries(object).filter(([, value]) => value !== undefined);
  const record = (object) => Object.fromEntries(fields(object).map(([name, value]) => [name, plain(value)]));
  function plain(value) {
    if (versions.has(value)) return `version ${value.index}`;
    if (value instanceof Ranking) return plain(value.slice(0, value.length));
    if (value instanceof Lookup) return sorted(value.startingWith(''));
    if (value instanceof Map) return sorted([...value]);
    if (value instanceof Set || Array.isArray(value)) return [...value].map(plain);
    return typeof value === 'object' ? record(value) : value;
  }
  const sorted = (items) => items.map(plain).sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
  return { ...record(state), versions: state.versions.map(record) };
}

/** Folds a tree's log, and after each entry saves a snapshot, wakes from one, both or neither, as `plan` says. */
async function foldWith(tree, plan, storage = newStorage()) {
  const stored = await Array.fromAsync(auditEntries(undefined, tree.lines, tree.source));
  let snapshot = new Snapshot(storage, 1);
  let state;
  for (const [i, { entry, facts }] of stored.entries()) {
    state = reduce(state, entry, facts);
    if (plan(i).saves) await snapshot.keepUp({ state, usage: noUsage() }, false);
    if (!plan(i).wakes) continue;
    snapshot = new Snapshot(storage, 1);
    state = snapshot.load()?.state;
    for (const later of stored.slice(state?.tip.seq ?? 0, i + 1)) state = reduce(state, later.entry, later.facts);
  }
  return state;
}

const pick = (items, n) => items[n % items.length];
const open = (tree, n) => pick([...tree.state.unscored], n);
const scored = (tree, n) =>
  pick(
    tree.state.versions.filter(({ check }) => check?.outcome === 'ok'),
    n,
  );
const idea = (tree, n) => ({
  area: n % 2 ? 'loop' : 'prompt',
  motif: `m${n % 3}`,
  code: `${n % 9}`,
  parent: scored(tree, n),
});

const ACTS = {
  submit: (tree, n) => tree.submit(idea(tree, n)),
  settle: (tree, n) => tree.settle(n % 9, { ...idea(tree, n), tokens: 100 + (n % 4) }),
  merge: (tree, n) => tree.submit({ parent: scored(tree, n), merges: scored(tree, n + 1) }),
  score: (tree, n) => open(tree, n) && tree.score(open(tree, n), n % 9),
  block: (tree, n) => open(tree, n) && tree.check(open(tree, n), 'typecheck-failed'),
  miss: (tree, n) => open(tree, n) && tree.check(open(tree, n), 'not-scored', { missing: { count: 1 + n, slots: [] } }),
  withdraw: (tree, n) => open(tree, n) && tree.withdraw(open(tree, n)),
  vote: (tree, n) =>
    tree.vote(scored(tree, n), pick(['first', 'second', 'third'], n), { passes: n % 4 ? undefined : 1 }),
  tape: (tree, n) => tree.tape('provider', open(tree, n) && { refused: { node: open(tree, n).id, reason: `${n}` } }),
  keys: async (tree, n) => tree.setKeys({ verifiers: await pubs(['first', 'second', 'third'].slice(n % 2)) }),
  look: (tree, n) => tree.looked?.(n % 2 ? PASS : FAIL, 8),
  startLook: (tree) => tree.looking?.(8),
  replicate(tree, n) {
    const tape = { protocol: 'petri/tape/1', model: 'a-model', replies: [] };
    const about = { genesis: tree.state.genesis, node: scored(tree, n).id, model: tape.model, last: n % 2 === 0 };
    return (
      about.genesis && tree.append('other', { type: 'ReplicationRecorded', ...about, tape: contentId(tape) }, [tape])
    );
  },
};

const Step = fc.tuple(fc.constantFrom('settle', ...Object.keys(ACTS)), fc.nat(1000));
const Plan = fc.array(fc.record({ saves: fc.boolean(), wakes: fc.boolean() }), { minLength: 1, maxLength: 7 });

test.each([
  ['format 1', () => memoryTree({ format: 1, tasks: 8, root: 2 })],
  ['format 2', () => memoryTree({ tasks: 8, root: 2 })],
  ['sealed', () => sealedTree({ tasks: 8, root: 2, looks: 9 })],
])('whenever it is saved or woken, a %s tree has the state of a fresh fold', async (_, start) => {
  const history = fc.asyncProperty(fc.array(Step, { minLength: 30, maxLength: 30 }), Plan, async (steps, plan) => {
    const tree = await start();
    for (const [act, n] of steps) {
      await Promise.resolve(ACTS[act](tree, n)).catch((error) => {
        if (!(error instanceof PetriError)) throw error;
      });
    }
    for (const each of [(i) => pick(plan, i), () => ({ saves: true, wakes: true })])
      expect(dump(await foldWith(tree, each))).toEqual(dump(tree.state));
  });
  await fc.assert(history, { numRuns: 4, endOnFailure: true });
});

test('a wake reads no tape and no group, and only the versions that are used', async () => {
  const tree = await memoryTree({ tasks: 8, root: 0 });
  for (let n = 0; n < 30; n++) await tree.settle(n % 9).then(() => tree.tape());
  const sql = localSql(new DatabaseSync(':memory:'));
  const read = [];
  const run = (query, ...params) => {
    read.push(...(/(version|tape|motif|rejected)\/\w+/.exec(params[1])?.slice(0, 1) ?? []));
    return sql.run(query, ...params);
  };
  const storage = new LedgerStorage({ ...sql, run }, 'test');
  await foldWith(tree, () => ({ saves: true }), storage);
  read.length = 0;
  const { state } = new Snapshot(storage).load();
  expect(treeView(state)).toEqual(treeView(tree.state));
  expect(resolveVersion(state, tree.state.versions[20].id.slice(0, 8)).hypothesis).toBe(
    tree.state.versions[20].hypothesis,
  );
  expect(read).toEqual([0, tree.state.tally.accepted.at(0).index, 20].map((index) => `version/${index}`));
});

test('a value past the size of a row comes back whole, and so does a shorter one after it', () => {
  const storage = newStorage();
  const long = `a${'😀'.repeat(900_000)}`;
  storage.putJson('name', long);
  expect(Math.max(...storage.list('name/').map(([, part]) => Buffer.byteLength(part)))).toBeLessThan(2_000_000);
  expect(storage.getJson('name') === long).toBe(true);
  storage.putJson('name', 'short');
  expect(storage.getJson('name')).toBe('short');
});

test('LAYOUT is raised whenever a log leaves another snapshot', async () => {
  const storage = newStorage();
  const tree = await memoryTree({ tasks: 8, root: 2 });
  for (const [n, act] of [...Object.values(ACTS), ...Object.values(ACTS)].entries())
    await Promise.resolve(act(tree, n)).catch(() => {});
  await foldWith(tree, () => ({ saves: true }), storage);
  expect([LAYOUT, sha256Hex(JSON.stringify(storage.list(''))).slice(0, 16)]).toEqual([2, 'aed1ec33f87f6a7e']);
});

test('a large snapshot is written in parts, and one that is cut short between them is not loaded', async () => {
  const tree = await memoryTree({ tasks: 8, root: 2 });
  for (let n = 0; n < 12; n++) await tree.submit({ code: `${n}`, motif: `m${n}` });
  const sql = localSql(new DatabaseSync(':memory:'));
  const parts = [];
  let chars = 0;
  const run = (query, ...params) => {
    chars += params.join('').length;
    return sql.run(query, ...params);
  };
  const sync = async () => {
    parts.push({ chars, loaded: new Snapshot(new LedgerStorage(sql, 'test')).load() });
    chars = 0;
  };
  const storage = new LedgerStorage({ ...sql, run, sync }, 'test');
  const snapshot = new Snapshot(storage, 0);
  const folded = { state: await foldWith(tree, () => ({})), usage: noUsage() };
  await snapshot.keepUp(folded, false);
  expect([parts, new Snapshot(storage).load().state.tip]).toEqual([[], folded.state.tip]);

  for (const version of folded.state.versions)
    folded.state.changed.add(Object.assign(version, { hypothesis: 'x'.repeat(300_000) }));
  await snapshot.keepUp(folded, false);
  expect(parts.map((part) => [part.chars < 1_500_000, part.loaded])).toEqual(Array(3).fill([true, undefined]));
  expect(new Snapshot(storage).load().state.versions.map(({ hypothesis }) => hypothesis.length)).toEqual(
    Array(13).fill(300_000),
  );
});
