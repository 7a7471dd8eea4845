import { PetriError } from '../../../schema/errors.ts';
import type { VerifierRun } from '../../../schema/views.ts';
import { numberOf, type Version } from '../../../tree/rules/version.ts';
import type { AuditedTree } from '../../../verifier/audited-tree.ts';
import { verifyLook } from '../../../verifier/looks.ts';
import { isNews, requireVoter, rerun, signReport } from '../../../verifier/verify.ts';
import { log, logError } from '../../platform/log.ts';
import type { TreeNotes } from './tree-notes.ts';
import type { Verifier } from './upstream.ts';

type Verified = VerifierRun['verified'][number];

async function rerunAndSign({ sandbox, signer }: Verifier, tree: AuditedTree, version: Version): Promise<Verified> {
  requireVoter(tree.state, version, signer.pub);
  const run = await rerun(tree, sandbox, version);
  const news = isNews(run, signer.pub);
  if (news) await signReport(tree, signer, run);
  const look = await verifyLook(tree, sandbox, version, [signer]);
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

/** Its tasks' results stay saved until it ends, with a report or with a fault of the host's. */
export async function verifyVersion(
  verifier: Verifier,
  tree: AuditedTree,
  notes: TreeNotes,
  version: Version,
): Promise<Verified> {
  try {
    const verified = await rerunAndSign(verifier, tree, version);
    await notes.dropResults(version.id);
    return verified;
  } catch (error) {
    // They may lack replies that a later tape holds.
    if (error instanceof PetriError && error.code === 'integrity') await notes.dropResults(version.id);
    throw error;
  }
}
