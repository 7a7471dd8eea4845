import { shortId } from '../../schema/ids.ts';
import type { Signer } from '../../schema/keys.ts';
import { requireScored } from '../../tree/rules/admit.ts';
import type { Version } from '../../tree/rules/version.ts';
import { numberOf } from '../../tree/rules/version.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { isNews, type Rerun, requireVoter, rerun, signReport } from '../../verifier/verify.ts';
import { note, progress } from '../print/output.ts';
import type { Session } from '../session/session.ts';

/** Re-runs a version on this machine, and signs with each key that has something new to say. */
export async function verifyWith(
  session: Session,
  tree: AuditedTree,
  version: Version,
  signers: readonly Signer[],
): Promise<Rerun> {
  requireScored(version);
  for (const signer of signers) requireVoter(tree.state, version, signer.pub);
  const run = await rerun(tree, session.sandbox(), version, progress(`Re-running ${numberOf(version)}`));
  for (const signer of signers) {
    if (isNews(run, signer.pub)) await signReport(tree, signer, run);
    else note(`Key ${shortId(signer.pub)} has already reported these results, so it signs nothing new.`);
  }
  return run;
}
