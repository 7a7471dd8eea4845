// A verifier's worker at work: on one version when asked, and on all that wait at each tick.
import { PetriError } from '../../../schema/errors.ts';
import type { VerifierRun } from '../../../schema/views.ts';
import type { Version } from '../../../tree/rules/version.ts';
import { numberOf } from '../../../tree/rules/version.ts';
import { AuditedTree } from '../../../verifier/audited-tree.ts';
import { verifyLook } from '../../../verifier/looks.ts';
import { awaiting, isNews, requireVoter, rerun, signReport } from '../../../verifier/verify.ts';
import { LEASE_MS, withLease } from '../../db/leases.ts';
import { log, logError } from '../../platform/log.ts';
import { type Platform, perPlatform } from '../../platform/platform.ts';
import { memoryOf, type Verifier, verifierOf } from './upstream.ts';

type Verified = VerifierRun['verified'][number];

const RETRY_MS = 500;

/** For each tree, the head at which nothing waited. A host that lies about its head only hides work, as any host can. */
const idleHeads = perPlatform(() => new Map<string, string>());

const emptyRun = ({ signer }: Verifier): VerifierRun => ({ key: signer.pub, verified: [], problems: [], busy: [] });

/** In a new order each time, so that work which kills the isolate cannot always stand in front of the rest. */
function shuffled<T>(items: readonly T[]): T[] {
  const drawn = items.map((item) => ({ item, place: Math.random() }));
  return drawn.sort((a, b) => a.place - b.place).map(({ item }) => item);
}

function problemOf(error: unknown, tree: string, id?: string): VerifierRun['problems'][number] {
  const { code, message } =
    error instanceof PetriError ? error : new PetriError('internal', 'The verifier failed. Its log has the cause.');
  logError('verify-failed', error, { tree, version: id, code });
  return { tree, id, code, detail: message };
}

/** One run at a time has a tree, which also keeps what is remembered of it in order. Gives nothing if another has it. */
function withTree<T>(
  verifier: Verifier,
  name: string,
  work: (tree: AuditedTree) => Promise<T>,
): Promise<T | undefined> {
  return withLease(verifier.platform.db, `verifying ${name}`, async () =>
    work(await AuditedTree.open(verifier.upstream, name, memoryOf(verifier, name))),
  );
}

async function verify({ platform, signer }: Verifier, tree: AuditedTree, version: Version): Promise<Verified> {
  requireVoter(tree.state, version, signer.pub);
  const run = await rerun(tree, platform.sandbox, version);
  const news = isNews(run, signer.pub);
  if (news) await signReport(tree, signer, run);
  const look = await verifyLook(tree, platform.sandbox, version, [signer]);
  const signed = news || look?.signed === true;
  const { id, status, code } = version;
  const matches = run.differences.length === 0;
  const about = { tree: tree.name, version: id, status, signed };
  if (matches) log('version-verified', about);
  else logError('verify-mismatch', `The host's check differs in ${run.differences.join(', ')}.`, about);
  if (look?.matches === false) logError('look-mismatch', 'The look ended with other results.', about);
  const { results } = run.measurement;
  return { tree: tree.name, id, number: numberOf(version), status, code, results, matches, signed, look: look?.result };
}

async function sweepTree(verifier: Verifier, name: string, run: VerifierRun): Promise<void> {
  const idle = idleHeads(verifier.platform);
  if (idle.has(name) && idle.get(name) === (await verifier.upstream.tree(name)).chain) return;
  idle.delete(name);
  const swept = await withTree(verifier, name, async (tree) => {
    const waiting = (): Version[] => awaiting(tree.state, verifier.signer.pub);
    for (const version of shuffled(waiting())) {
      // Each report brings the log up to date, and other keys may have settled this version meanwhile.
      if (!waiting().includes(version)) continue;
      try {
        run.verified.push(await verify(verifier, tree, version));
      } catch (error) {
        run.problems.push(problemOf(error, name, version.id));
        // The rest would be re-run only to be refused too.
        if (error instanceof PetriError && error.code === 'rate-limited') break;
        // If it is the log that cannot be trusted, this throws, and nothing more in the tree is signed.
        await tree.sync();
      }
    }
    if (waiting().length === 0) idle.set(name, tree.state.tip.chain);
    return true;
  });
  if (!swept) run.busy.push(name);
}

/** Verifies every version that waits, in one tree or in all. A tree or a version that fails holds up no other. */
export async function verifyWaiting(verifier: Verifier, only?: string): Promise<VerifierRun> {
  const run = emptyRun(verifier);
  const names = only ? [only] : (await verifier.upstream.trees()).map(({ tree }) => tree);
  for (const name of shuffled(names))
    await sweepTree(verifier, name, run).catch((error: unknown) => run.problems.push(problemOf(error, name)));
  return run;
}

/** Verifies one version, whether or not it waits. It takes its turn behind a run that has the tree. */
export async function verifyNamed(verifier: Verifier, name: string, ref: string): Promise<VerifierRun> {
  for (const deadline = Date.now() + LEASE_MS * 2; Date.now() < deadline; ) {
    const verified = await withTree(verifier, name, async (tree) => verify(verifier, tree, await tree.resolve(ref)));
    if (verified) return { ...emptyRun(verifier), verified: [verified] };
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  throw new PetriError('unavailable', `Another run is still verifying ${name}. Send the request again.`);
}

export async function verifierTick(platform: Platform): Promise<void> {
  const verifier = await verifierOf(platform);
  if (verifier) await verifyWaiting(verifier);
}
