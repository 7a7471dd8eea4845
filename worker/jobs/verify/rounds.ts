// A round goes once through the versions that wait in one tree. It takes as many pieces as it needs, and a piece is
// what fits one invocation.
import { pause } from '../../../schema/concurrent.ts';
import { PetriError } from '../../../schema/errors.ts';
import type { VerifierRun } from '../../../schema/views.ts';
import { AuditedTree } from '../../../verifier/audited-tree.ts';
import { awaiting } from '../../../verifier/verify.ts';
import { LEASE_MS, takeLease, withLease } from '../../db/leases.ts';
import { logError } from '../../platform/log.ts';
import type { Round } from '../../platform/messages.ts';
import { shuffled } from '../shuffled.ts';
import { Paused } from './budget.ts';
import { TreeNotes } from './tree-notes.ts';
import type { Verifier } from './upstream.ts';
import { verifyVersion } from './version.ts';

const RETRY_MS = 500;

/** A queue message holds 128 KB. Any more wait for the next tick. */
const VERSIONS_A_MESSAGE = 500;

/** Taking a lease, freeing it, and handing it on. */
const LEASE_QUERIES = 3;

/** One piece at a time has a tree, which also keeps its notes in order. */
const leaseOf = (tree: string): string => `verifying ${tree}`;

export const emptyRun = ({ signer }: Verifier): VerifierRun => ({
  key: signer.pub,
  verified: [],
  problems: [],
  busy: [],
});

function problemOf(error: unknown, tree: string, id?: string): VerifierRun['problems'][number] {
  const { code, message } =
    error instanceof PetriError ? error : new PetriError('internal', 'The verifier failed. Its log has the cause.');
  logError('verify-failed', error, { tree, version: id, code });
  return { tree, id, code, detail: message };
}

/** Takes each version off `round` as it is done with. It throws `Paused` if it has to leave some. */
async function goThrough(
  verifier: Verifier,
  notes: TreeNotes,
  name: string,
  round: Round,
  run: VerifierRun,
): Promise<void> {
  const tree = await AuditedTree.open(verifier.upstream, name, notes, notes);
  const waiting = () => awaiting(tree.state, verifier.signer.pub);
  round.versions ??= shuffled(waiting()).map(({ id }) => id);
  for (const id of [...round.versions]) {
    // Each report brings the log up to date, and other keys may have settled this version meanwhile.
    const version = waiting().find((version) => version.id === id);
    try {
      if (version) run.verified.push(await verifyVersion(verifier, tree, notes, version));
    } catch (error) {
      if (error instanceof Paused) throw error;
      run.problems.push(problemOf(error, name, id));
      // The rest would be re-run only to be refused too.
      if (error instanceof PetriError && error.code === 'rate-limited') return;
      // If it is the log that cannot be trusted, this throws, and nothing more in the tree is signed.
      await tree.sync();
    }
    round.versions.shift();
    if (round.versions.length > 0) notes.pauseIfSpent();
  }
  if (waiting().length > 0) return;
  await notes.dropResults();
  await notes.markIdle(tree);
}

/** The next piece gets the lease before it is sent, so that a tick in between starts no second round. */
async function handOn({ platform }: Verifier, tree: string, { versions }: Round): Promise<void> {
  const round = { holder: crypto.randomUUID(), versions: versions?.slice(0, VERSIONS_A_MESSAGE) };
  if (await takeLease(platform.db, leaseOf(tree), round.holder)) await platform.enqueue({ job: 'resume', tree, round });
}

/** Starts a round, or goes on with one. It adds what came of that to `run`, and never throws. */
export async function verifyPiece(verifier: Verifier, tree: string, run: VerifierRun, begun?: Round): Promise<void> {
  const notes = new TreeNotes(verifier, tree);
  const round = begun ?? { holder: crypto.randomUUID() };
  try {
    if (!begun && (await notes.isIdle())) return;
    verifier.budget.queries += LEASE_QUERIES;
    const work = () => goThrough(verifier, notes, tree, round, run).then(() => true);
    const isOver = await withLease(verifier.platform.db, leaseOf(tree), work, round.holder).catch((error: unknown) => {
      if (error instanceof Paused) return handOn(verifier, tree, round);
      throw error;
    });
    if (!isOver) run.busy.push(tree);
  } catch (error) {
    run.problems.push(problemOf(error, tree));
  }
}

/** Verifies what waits, in one tree or in all, as far as the budget goes. The queue does the rest. */
export async function verifyWaiting(verifier: Verifier, only?: string): Promise<VerifierRun> {
  const run = emptyRun(verifier);
  const names = shuffled(only ? [only] : (await verifier.upstream.trees()).map(({ tree }) => tree));
  for (const [i, name] of names.entries()) {
    if (verifier.budget.isSpent) {
      await verifier.platform.enqueue({ job: 'sweep', of: 'verify', after: '' });
      return { ...run, busy: [...run.busy, ...names.slice(i)] };
    }
    await verifyPiece(verifier, name, run);
  }
  return run;
}

/** Verifies one version, whether or not it waits. It takes its turn behind a run that has the tree. */
export async function verifyNamed(verifier: Verifier, name: string, ref: string): Promise<VerifierRun> {
  const notes = new TreeNotes(verifier, name);
  for (const deadline = Date.now() + LEASE_MS * 2; Date.now() < deadline; ) {
    const verified = await withLease(verifier.platform.db, leaseOf(name), async () => {
      const tree = await AuditedTree.open(verifier.upstream, name, notes, notes);
      return verifyVersion(verifier, tree, notes, await tree.resolve(ref));
    });
    if (verified) return { ...emptyRun(verifier), verified: [verified] };
    await pause(RETRY_MS);
  }
  throw new PetriError('unavailable', `Another run is still verifying ${name}. Send the request again.`);
}
