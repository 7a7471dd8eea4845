import { changeKeys } from '../../client/owner.ts';
import { PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import type { Signer } from '../../schema/keys.ts';
import { requireScored } from '../../tree/rules/admit.ts';
import type { Version } from '../../tree/rules/version.ts';
import { numberOf } from '../../tree/rules/version.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { type LookRun, verifyLook } from '../../verifier/looks.ts';
import { isNews, type Rerun, requireVoter, rerun, signReport } from '../../verifier/verify.ts';
import { readIdentity } from '../files/home.ts';
import { note, progress, warn } from '../print/output.ts';
import type { Session } from '../session/session.ts';
import { keptObjects } from '../trials/in-tree.ts';
import { commandReplayer } from '../trials/replayer.ts';

/** A solo tree's spare keys. An export holds none, so after a restore they are new, and a sealed tree's owner lists them. */
export async function soloSigners(session: Session, tree: AuditedTree): Promise<Signer[]> {
  const { settings, sealed, keys, owner } = tree.state;
  if (!settings.solo)
    throw new PetriError('refused', `${tree.name} is not a solo tree. Two other keys must each run \`petri verify\`.`);
  const spares = await session.spareSigners(tree.name);
  // One that holds the sealed key and is not listed was removed on purpose.
  const fresh = spares.map(({ pub }) => pub).filter((key) => !keys.verifiers.includes(key) && !sealed?.grants.has(key));
  if (!sealed || fresh.length === 0) return spares;
  const user = (await readIdentity())?.signer;
  if (user?.pub !== owner) {
    throw new PetriError(
      'forbidden',
      `The spare keys here are not verifiers of ${tree.name}, and only its owner, ${shortId(owner)}, can list them. Set PETRI_HOME to the folder of that key.`,
    );
  }
  await changeKeys(tree.client, user, tree.state, { ...keys, verifiers: [...keys.verifiers, ...fresh] });
  await tree.sync();
  note(`Listed the new spare keys, ${fresh.map((key) => shortId(key)).join(' and ')}, as verifiers of ${tree.name}.`);
  return spares;
}

/** Re-runs a version on this machine, and its look if it has one. Signs with each key that has something new to say. */
export async function verifyWith(
  session: Session,
  tree: AuditedTree,
  version: Version,
  signers: readonly Signer[],
): Promise<Rerun & { look?: LookRun }> {
  requireScored(version);
  for (const signer of signers) requireVoter(tree.state, version, signer.pub);
  const replayer = tree.state.settings.commands && commandReplayer(tree.state, keptObjects(tree));
  const show = progress(`Re-running ${numberOf(version)}`);
  const run = await rerun(tree, session.sandbox(), version, show, replayer).catch((error: unknown) => {
    const isLocal = replayer && error instanceof PetriError && ['bad-input', 'environment'].includes(error.code);
    if (!isLocal) throw error;
    const unsigned = signers.length > 0 ? ', so nothing was signed' : '';
    throw new PetriError('environment', `This machine cannot replay ${numberOf(version)}${unsigned}. ${error.message}`);
  });
  for (const signer of signers) {
    if (isNews(run, signer.pub)) await signReport(tree, signer, run);
    else note(`Key ${shortId(signer.pub)} has already reported these results, so it signs nothing new.`);
  }
  const look = await verifyLook(tree, session.sandbox(), version, signers, progress('Running the look'), replayer);
  if (look?.matches === false)
    warn("This machine's results on the sealed tasks differ from those that ended the look.");
  return { ...run, look };
}
