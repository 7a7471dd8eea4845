// A tree in memory. Its entries go through the real rules, but its results are given and not run.

import { sha256Hex } from '../../schema/bytes.ts';
import { canonical } from '../../schema/canonical.ts';
import { seal } from '../../schema/envelope.ts';
import { formatOf } from '../../schema/formats.ts';
import { contentId } from '../../schema/ids.ts';
import { signerFromSeed } from '../../schema/keys.ts';
import { pack } from '../../schema/objects.ts';
import { DEFAULT_BUDGET, defaultPolicy } from '../../schema/settings.ts';
import { admit } from '../rules/admit.ts';
import { emptyTip, nextEntry } from '../rules/chain.ts';
import { inspect } from '../rules/inspect.ts';
import { buildReport, netPasses } from '../rules/measure.ts';
import { reduce } from '../rules/reducer.ts';
import { draftVersion } from '../rules/submission.ts';
import { headOf } from '../rules/survey.ts';
import { termsOf } from '../rules/terms.ts';
import { buildDigest } from '../views/digest/digest.ts';
import { versionView } from '../views/views.ts';

const signers = new Map();

export function signer(name) {
  if (!signers.has(name)) signers.set(name, signerFromSeed(sha256Hex(name)));
  return signers.get(name);
}

export const pubs = (names) => Promise.all(names.map(async (name) => (await signer(name)).pub));

/** `passes` is how many of the first tasks pass in every run, or a function of the task and the run. */
export function sideOf(passes, { tasks = 20, runs = 5, tokens = 100 } = {}) {
  const passed = typeof passes === 'number' ? (task) => task < passes : passes;
  return Array.from({ length: tasks }, (_, task) => ({
    task: `t${task}`,
    runs: Array.from({ length: runs }, (_, run) => ({
      outcome: passed(task, run) ? 'pass' : 'fail',
      solution: '0'.repeat(64),
      tokens,
    })),
  }));
}

/** The terms of a tree of format 1, for a test that measures sides with no tree. */
export const BY_SIGNS = termsOf({ tree: 'test', policy: defaultPolicy(20, 5, DEFAULT_BUDGET, 'signs') });

/** Starts with a scored root that passes `root` tasks, unless `root` is false. */
export async function memoryTree({
  format = 2,
  root = 5,
  tasks = 20,
  verifiers = [],
  authors = [],
  stored = [],
  ...given
} = {}) {
  const [tree, runs] = ['test', 5];
  const objects = new Map();
  const source = async (id) => objects.get(id);
  const sides = new Map();
  const self = { state: undefined, lines: [], objects, source };
  let made = 0;

  self.store = (object) => {
    const { id, body } = pack(object);
    objects.set(id, body);
    return id;
  };

  /** With `unchecked` it goes in as a dishonest host would put it in. */
  self.append = async (by, message, sent = [], { unchecked = false } = {}) => {
    const envelope = await seal(await signer(by), { tree, ...message });
    sent.forEach(self.store);
    if (!unchecked) admit(tree, self.state, envelope);
    const facts = unchecked ? {} : await inspect(self.state, envelope, source);
    const entry = nextEntry(self.state?.tip ?? emptyTip(tree), envelope, 1_800_000_000_000);
    self.lines.push(canonical(entry));
    self.state = reduce(self.state, entry, facts);
  };

  const taskOf = (id) => ({
    protocol: 'petri/task/1',
    id,
    title: id,
    prompt: '',
    format: 'script',
    entry: 's.js',
    exports: [{ name: 'f', signature: 'f()' }],
    constraints: [],
    starter: [],
    test: '',
    fuel: 1,
  });
  const listed = sideOf(0, { tasks }).map(({ task }) => ({ id: task, object: self.store(taskOf(task)) }));
  const bench = self.store({ protocol: 'petri/bench/1', tasks: listed });
  const keys = {
    host: (await signer('host')).pub,
    verifiers: await pubs(verifiers),
    recorders: [],
    authors: await pubs(authors),
  };
  const settings = {
    title: 'Test',
    bench,
    model: 'a-model',
    ...(format > 1 && { format }),
    engine: formatOf({ tree, format }).engine,
    runs,
    policy: defaultPolicy(tasks, runs, DEFAULT_BUDGET, formatOf({ tree, format }).rule),
    budget: DEFAULT_BUDGET,
    solo: false,
    keys,
  };
  await self.append('owner', { type: 'TreeCreated', ...settings, ...given }, stored);

  /** Versions with the same `code` have the same harness. `file` is the one that holds it. */
  self.submit = async ({
    parent = self.state.root,
    by = 'author',
    code = `code ${++made}`,
    file = 'index',
    merges,
    ...idea
  } = {}) => {
    const place = { tree, bench, parent: parent === 'root' ? parent : parent.id, author: (await signer(by)).pub };
    const files = [{ path: `harness/${file}.ts`, contents: code }];
    if (file !== 'index') files.push({ path: 'harness/index.ts', contents: 'root' });
    const draft = draftVersion(
      { ...place, merges: merges?.id },
      { area: 'loop', motif: `motif-${made}`, hypothesis: `Hypothesis number ${++made}.`, ...idea },
      files,
    );
    await self.append(by, draft.body, draft.objects);
    return self.state.byId.get(draft.body.node);
  };

  self.check = (version, outcome, fields = {}, measured = {}, options = {}) => {
    const evidence = { protocol: 'petri/evidence/1', node: version.id, ...fields };
    const message = {
      type: 'NodeChecked',
      node: version.id,
      tapes: self.state.tapes.length,
      evidence: contentId(evidence),
      outcome,
      ...measured,
    };
    return self.append('host', message, [evidence], options);
  };

  /** `passes` is as for `sideOf`, or a whole side. */
  self.score = async (version, passes, { tokens, repeats, why = 'it failed', forged } = {}) => {
    const side = Array.isArray(passes) ? passes : sideOf(passes, { tasks, tokens });
    sides.set(version, side);
    const {
      measurement,
      report,
      objects: parts,
    } = buildReport(termsOf(self.state.settings, version), version.id, side, sides.get(version.baseline) ?? []);
    parts.forEach(self.store);
    const failures = side.flatMap(({ task, runs: results }) => {
      const failedRuns = results.filter((result) => result.outcome !== 'pass').length;
      return failedRuns
        ? [
            {
              task,
              failedRuns,
              outcome: 'fail',
              why,
              trace: self.store({ protocol: 'petri/trace/1', task, failures: [] }),
            },
          ]
        : [];
    });
    await self.check(
      version,
      'ok',
      { failures, repeats },
      {
        report,
        ...measurement,
        ...(given.sealed && format === 2 && { netPasses: netPasses(side, sides.get(version.baseline) ?? []) }),
        ...forged,
      },
      { unchecked: Boolean(forged) },
    );
  };

  /** Reports the host's results, unless `passes` gives others. */
  self.vote = (version, by, { passes, ...fields } = {}) => {
    const side = passes === undefined ? sides.get(version) : sideOf(passes, { tasks });
    const {
      measurement,
      report,
      objects: parts,
    } = buildReport(termsOf(self.state.settings, version), version.id, side, sides.get(version.baseline) ?? []);
    const about = {
      node: version.id,
      parent: version.parent?.id ?? 'root',
      report,
      envHash: sha256Hex(String(++made)),
    };
    return self.append(
      by,
      { type: 'VerificationSigned', ...about, mode: 'replay', clean: true, ...measurement, ...fields },
      parts,
    );
  };

  /** Submits a version, scores it and has two keys agree. */
  self.settle = async (passes, { tokens, repeats, why, ...idea } = {}) => {
    const version = await self.submit(idea);
    await self.score(version, passes, { tokens, repeats, why });
    for (const name of ['first', 'second']) await self.vote(version, name);
    return version;
  };

  self.withdraw = (version, by = 'author', status = 'withdrawn') =>
    self.append(by, { type: 'StatusChanged', node: version.id, status, reason: '', verifiers: [] });

  self.setKeys = async (change, by = 'owner') =>
    self.append(by, {
      type: 'KeysChanged',
      revision: self.state.revision + 1,
      keys: { ...self.state.keys, ...change },
    });

  self.tape = (origin = 'provider', fields = {}, by = 'owner') => {
    const reply = {
      request: sha256Hex(String(++made)),
      run: 0,
      repeat: 0,
      text: '',
      stopReason: 'end_turn',
      inputTokens: 1,
      outputTokens: 1,
    };
    const tape = { protocol: 'petri/tape/1', model: self.state.settings.model, replies: [reply], ...fields };
    return self.append(
      by,
      { type: 'TapeRecorded', tape: contentId(tape), count: tape.replies.length, source: origin },
      [tape],
    );
  };

  self.view = (version) => versionView(self.state, version);
  self.digest = (maxTokens) => {
    const evidence = objects.get(headOf(self.state)?.check?.evidence);
    return buildDigest(self.state, evidence && JSON.parse(evidence), maxTokens);
  };

  if (root !== false) await self.score(await self.submit({ parent: 'root', by: 'owner', code: 'root' }), root);
  return self;
}
