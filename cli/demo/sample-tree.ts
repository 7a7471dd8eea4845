// Builds a sample tree. Every step first looks at the ledger, so a second run does only what the first left undone.
import { join } from 'node:path';
import type { Candidate } from '../../bench/evaluate/scoring.ts';
import { createTree, type NewTree, submitRoot } from '../../client/owner.ts';
import { sealTasks } from '../../client/sealing.ts';
import type { SampleProposal } from '../../fixtures/proposals.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { sortFiles } from '../../schema/ids.ts';
import type { Signer } from '../../schema/keys.ts';
import { SAMPLE_MODEL } from '../../schema/settings.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { readHarness } from '../files/folders.ts';
import { packagePath } from '../files/package.ts';
import { stateFolder } from '../local/state-folder.ts';
import type { Session } from '../session/session.ts';
import { requireConsent } from '../trials/consent.ts';
import { lookAt } from './look.ts';
import type { SampleTreePlan } from './sample.ts';
import { rememberingSandbox, signInTurn } from './verifier.ts';

const throwawayKey = (session: Session, name: string): Promise<Signer> =>
  session.signer(name, join(stateFolder(), 'demo', `${name}.json`));

/** A tree that an earlier release began is gone on with as it is. */
async function openTree(session: Session, owner: Signer, plan: NewTree): Promise<AuditedTree> {
  const { tree } = plan;
  await createTree(session.client, owner, { ...plan, solo: true }).catch(async (error: unknown) => {
    if (!(error instanceof PetriError && error.code === 'conflict')) throw error;
    if ((await session.client.tree(tree)).owner === owner.pub) return;
    const remedy = session.url ? 'Read it with `petri tree`.' : 'Set PETRI_STATE to a new folder for a fresh one.';
    throw new PetriError('conflict', `A tree named ${tree} exists, and this demo did not make it. ${remedy}`);
  });
  return session.audit(tree);
}

async function changedFiles(parent: SourceFile[], { motif, sameAs, edits }: SampleProposal): Promise<SourceFile[]> {
  if (!edits) return readHarness(packagePath(`fixtures/proposals/${sameAs ?? motif}`));
  const changed = new Map<string, SourceFile>();
  for (const [path, from, to] of edits) {
    const contents = (changed.get(path) ?? parent.find((file) => file.path === path))?.contents;
    if (!contents?.includes(from)) throw new Error(`The sample proposal ${motif} no longer fits ${path}.`);
    changed.set(path, { path, contents: contents.replace(from, () => to) });
  }
  return [...changed.values()];
}

export async function buildSampleTree(
  session: Session,
  sample: SampleTreePlan,
  onVersion: (done: number, total: number) => void,
): Promise<void> {
  const { client } = session;
  const { tree: name, commands } = sample.plan;
  // The ledger makes the state folder, so it is opened before any key is put there.
  await client.host();
  const [owner, author, spares] = await Promise.all([
    throwawayKey(session, 'owner'),
    throwawayKey(session, 'author'),
    session.spareSigners(name),
  ]);
  const verifiers = spares.map(({ pub }) => pub);
  const sealed =
    sample.sealed && (await sealTasks(sample.sealed, { tree: name, owner: owner.pub }, [owner.pub, ...verifiers]));
  const keys = { verifiers: sealed || commands ? verifiers : [], authors: commands ? [author.pub] : [] };
  const tree = await openTree(session, owner, { ...sample.plan, sealed, keys });
  // Its only authors are this demo's keys, so its programs are those of the package.
  await requireConsent(tree.state, { runCommands: true });
  const { settings } = tree.state;
  // The verifier syncs its own copy at the same time.
  const recorderTree = await AuditedTree.open(client, name);
  const checked = async (id: string): Promise<string> => (await client.checked(name, id)).id;

  async function record(candidate: Candidate, label: string): Promise<void> {
    await recorderTree.sync();
    await sample.record({ session, tree: recorderTree, signer: owner }, candidate, label);
  }

  async function plantRoot(): Promise<string> {
    const harness = await sample.root(settings.engine);
    await record({ harness }, 'the root');
    return submitRoot(client, owner, settings, harness);
  }

  async function propose(parentId: string, proposal: SampleProposal, merges?: string): Promise<string> {
    const { area, motif, metric, hypothesis, falsifiedIf } = proposal;
    const parent = await client.files(name, parentId);
    const files = merges
      ? (await client.merge(name, { parent: parentId, merges })).files
      : await changedFiles(parent, proposal);
    const kept = parent.filter(({ path }) => !files.some((file) => file.path === path));
    await record({ harness: sortFiles([...kept, ...files]), parent }, motif);
    const idea = { area, motif, metric, hypothesis, falsifiedIf, proposer: SAMPLE_MODEL };
    return (await client.propose(name, author, { ...idea, parent: parentId, merges, files })).id;
  }

  // The host checks each version in turn while the verifier, in a worker of its own, follows behind.
  // Like `petri verify`, it asks the local ledger's worker for the typecheck, which that worker has just done.
  const sandbox = rememberingSandbox({ ...session.newSandbox(), typecheck: session.sandbox().typecheck });
  const steps: { motif: string; id: Promise<string>; verified: Promise<void> }[] = [];
  function addStep(motif: string, id: Promise<string>, signers: Signer[]): void {
    const number = steps.length + 1;
    const verified = Promise.all([id, steps.at(-1)?.verified]).then(async ([ready]) => {
      await signInTurn(tree, sandbox, ready, signers);
      if (sample.sealed) await lookAt(tree, sandbox, ready, sample.sealed, { owner, verifiers: spares });
      onVersion(number, sample.proposals.length + 1);
    });
    steps.push({ motif, id, verified });
  }

  const root = checked(tree.state.root?.id ?? (await plantRoot()));
  addStep('root', root, spares);
  for (const proposal of sample.proposals) {
    const made = tree.state.versions.find(
      (version) => version.author === author.pub && version.hypothesis === proposal.hypothesis,
    );
    const parent = steps.find(({ motif }) => motif === proposal.parent);
    const other = steps.find(({ motif }) => motif === proposal.merges);
    // On a sealed tree a parent is the baseline only once it has passed its look.
    const ready = [parent?.id ?? root, other?.id, steps.at(-1)?.id, sample.sealed && parent?.verified] as const;
    const id = Promise.all(ready).then(async ([parentId, merges]) =>
      checked(made?.id ?? (await propose(parentId, proposal, merges))),
    );
    const signers = proposal.verifiers.flatMap((i) => spares[i] ?? []);
    addStep(proposal.motif, id, signers);
  }
  await steps.at(-1)?.verified;
}
