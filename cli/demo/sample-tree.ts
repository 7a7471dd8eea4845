// Builds the sample tree. Every step first looks at the ledger, so a second run does only what the first left undone.
import { join } from 'node:path';
import { placeSamples } from '../../bench/evaluate/place.ts';
import type { BenchTask } from '../../bench/files/tasks.ts';
import { createTree, postReplies, submitRoot } from '../../client/owner.ts';
import { sampleReply } from '../../fixtures/model.ts';
import { PROPOSALS, type SampleProposal } from '../../fixtures/proposals.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { Signer } from '../../schema/keys.ts';
import { SAMPLE_MODEL } from '../../schema/settings.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { readBench, readHarness } from '../files/folders.ts';
import { ensureIdentity } from '../files/home.ts';
import { packagePath } from '../files/package.ts';
import { stateFolder } from '../local/state-folder.ts';
import type { Session } from '../session/session.ts';
import { rememberingSandbox, signInTurn } from './verifier.ts';

export const SAMPLE_TREE = 'petri-main';

async function throwawayKey(name: string): Promise<Signer> {
  return (await ensureIdentity(name, join(stateFolder(), 'demo', `${name}.json`))).signer;
}

async function openTree(session: Session, owner: Signer, bench: BenchTask[]): Promise<AuditedTree> {
  const tasks = bench.map(({ task }) => task);
  const plan = { tree: SAMPLE_TREE, title: 'Baseline harness', tasks, model: SAMPLE_MODEL, solo: true };
  await createTree(session.client, owner, plan).catch(async (error: unknown) => {
    if (!(error instanceof PetriError && error.code === 'conflict')) throw error;
    // An earlier release made it in another format, and the demo goes on with that.
    if ((await session.client.tree(SAMPLE_TREE)).owner === owner.pub) return;
    const remedy = session.url ? 'Read it with `petri tree`.' : 'Set PETRI_STATE to a new folder for a fresh one.';
    throw new PetriError('conflict', `A tree named ${SAMPLE_TREE} exists, and this demo did not make it. ${remedy}`);
  });
  return session.audit(SAMPLE_TREE);
}

/** The tape holds as many repeats as a task has calls, so any version that only draws again can be scored. */
async function plantRoot(session: Session, tree: AuditedTree, owner: Signer, bench: BenchTask[]): Promise<string> {
  const { settings } = tree.state;
  const { runs, budget } = settings;
  const repliesTo = (task: BenchTask): string[] =>
    Array.from({ length: runs * budget.calls }, (_, s) => sampleReply(task, s % runs, Math.floor(s / runs)));
  const samples = new Map(bench.map((loaded) => [loaded.task, repliesTo(loaded)]));
  const harness = await readHarness(packagePath('harness'));
  const { replies } = await placeSamples(await tree.evaluator(session.sandbox()), harness, samples);
  await postReplies(session.client, owner, settings, replies, 'sample');
  return submitRoot(session.client, owner, settings, harness);
}

async function changedFiles(
  tree: AuditedTree,
  parent: string,
  { motif, sameAs, edit }: SampleProposal,
): Promise<SourceFile[]> {
  if (!edit) return readHarness(packagePath(`fixtures/proposals/${sameAs ?? motif}`));
  const [path, from, to] = edit;
  const contents = (await tree.client.files(tree.name, parent)).find((file) => file.path === path)?.contents;
  if (!contents?.includes(from)) throw new Error(`The sample proposal ${motif} no longer fits ${path}.`);
  return [{ path, contents: contents.replace(from, () => to) }];
}

async function propose(tree: AuditedTree, author: Signer, parent: string, proposal: SampleProposal): Promise<string> {
  const { area, motif, metric, hypothesis, falsifiedIf } = proposal;
  const files = await changedFiles(tree, parent, proposal);
  const idea = { area, motif, metric, hypothesis, falsifiedIf, proposer: SAMPLE_MODEL };
  return (await tree.client.propose(tree.name, author, { ...idea, parent, files })).id;
}

export async function buildSampleTree(
  session: Session,
  onVersion: (done: number, total: number) => void,
): Promise<void> {
  // The ledger makes the state folder, so it is opened before any key is put there.
  const [bench] = await Promise.all([readBench(packagePath('bench/tasks')), session.client.host()]);
  const [owner, author, spares] = await Promise.all([
    throwawayKey('owner'),
    throwawayKey('author'),
    session.spareSigners(SAMPLE_TREE),
  ]);
  const tree = await openTree(session, owner, bench);
  const checked = async (id: string): Promise<string> => (await session.client.checked(SAMPLE_TREE, id)).id;

  const root = checked(tree.state.root?.id ?? (await plantRoot(session, tree, owner, bench)));
  const steps = [{ motif: 'root', id: root, signers: spares }];
  for (const proposal of PROPOSALS) {
    const made = tree.state.versions.find(
      (version) => version.author === author.pub && version.hypothesis === proposal.hypothesis,
    );
    const parent = steps.find(({ motif }) => motif === proposal.parent)?.id ?? root;
    const id = Promise.all([parent, steps.at(-1)?.id]).then(async ([parentId]) =>
      checked(made?.id ?? (await propose(tree, author, parentId, proposal))),
    );
    steps.push({ motif: proposal.motif, id, signers: proposal.verifiers.flatMap((i) => spares[i] ?? []) });
  }

  // The host checks each version in turn while the verifier, in a worker of its own, follows behind.
  // Like `petri verify`, it asks the local ledger's worker for the typecheck, which that worker has just done.
  const sandbox = rememberingSandbox({ ...session.newSandbox(), typecheck: session.sandbox().typecheck });
  const verifyAll = async (): Promise<void> => {
    for (const [i, { id, signers }] of steps.entries()) {
      await signInTurn(tree, sandbox, await id, signers);
      onVersion(i + 1, steps.length);
    }
  };
  await Promise.all([verifyAll(), steps.at(-1)?.id]);
}
