// Steps of the owner's loop, as the commands, the library and MCP all take them. Each gives its result and prints none.
import { join } from 'node:path';
import { seedName } from '../../bench/evaluate/solve.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import { readObject } from '../../schema/objects.ts';
import { Bench, languageOf } from '../../schema/task.ts';
import { isCode, TreeTask } from '../../schema/tree-task.ts';
import { Manifest, Proposal } from '../../schema/version.ts';
import type { VersionDetail } from '../../schema/views.ts';
import { requireSealed } from '../../tree/rules/admit-sealed.ts';
import { tiedTo } from '../../tree/rules/state.ts';
import { versionView } from '../../tree/views/views.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { requireVoter } from '../../verifier/verify.ts';
import { settingsFile } from '../files/checkout.ts';
import { writeFolder } from '../files/folders.ts';
import type { ProposalFile } from '../files/proposal.ts';
import { standaloneFiles } from '../files/standalone.ts';
import { confirmVersion } from '../live/confirm.ts';
import type { RecordingContext, RecordOptions } from '../live/context.ts';
import { encryptOldLooks } from '../live/journals.ts';
import { warn } from '../print/output.ts';
import type { Session } from '../session/session.ts';
import { askAdmission } from '../workspace/admission.ts';
import { soloSigners, verifyWith } from '../workspace/verify.ts';
import { freeWorkspace, type Workspace, writeWorkspace } from '../workspace/workspace.ts';
import type { Checkout } from './api.ts';
import { checkedVersion } from './verify.ts';

const FETCHES = 8;

/** Gives the folder, and warns if the host would refuse the proposal. */
export async function startWorkspace(
  session: Session,
  tree: string,
  { proposal, harness }: Omit<Workspace, 'dir'>,
  dir = freeWorkspace(proposal.motif),
): Promise<string> {
  await writeWorkspace({ dir, proposal, harness });
  await askAdmission(session, tree, proposal).catch((error: unknown) => {
    if (!(error instanceof PetriError)) throw error;
    warn(`As it stands, this proposal will be refused. ${error.message}`);
  });
  return dir;
}

/** Writes a copy of the idea's parent, to be edited. */
export async function proposeWorkspace(session: Session, tree: string, idea: ProposalFile, chosen?: string) {
  const parent = await session.client.version(tree, idea.parent);
  const harness = await session.client.files(tree, parent.id);
  const proposal = { ...idea, tree, parent: parent.id };
  const dir = await startWorkspace(session, tree, { proposal, harness }, chosen);
  return { parent, view: { dir, ...proposal, files: harness.map((file) => join(dir, file.path)) } };
}

export interface ConfirmOptions extends RecordOptions {
  solo?: boolean;
  abandon?: boolean;
}

/** Gives a candidate its look, and with `solo` verifies that too. */
export async function confirmCandidate(
  context: RecordingContext,
  ref: string,
  options: ConfirmOptions,
): Promise<VersionDetail> {
  const { session, tree, signer } = context;
  const { client, name, state } = tree;
  requireSealed(state);
  const version = await checkedVersion(tree, ref);
  encryptOldLooks(signer);
  if (options.abandon) await client.append(signer, { type: 'LookAbandoned', ...tiedTo(state), node: version.id });
  else {
    const spares = options.solo ? await soloSigners(session, tree) : [];
    for (const { pub } of spares) requireVoter(state, version, pub);
    await confirmVersion(context, version, options);
    if (options.solo && !version.look?.end) await verifyWith(session, tree, version, spares);
  }
  return client.version(name, version.id);
}

/** The files will run in the user's own program, so the audited log, and not the host, says which version a name means. */
export async function checkoutVersion(
  audited: AuditedTree,
  ref: string,
  dir: string,
  options: { standalone?: boolean },
): Promise<Checkout> {
  const { objects, state } = audited;
  const tree = state.settings;
  if (tree.commands && options.standalone)
    throw new PetriError(
      'bad-input',
      'A command needs no engine: it runs as its harness.json says. Leave out --standalone.',
    );
  const found = await audited.resolve(ref);
  const version = versionView(state, found);
  const files = await audited.files(found);
  const listed = (await readObject(objects, tree.bench, Bench)).tasks;
  // A standalone folder needs Python if any task does. The settings need only the first task.
  const tasks = await mapConcurrently(options.standalone ? listed : listed.slice(0, 1), FETCHES, ({ object }) =>
    readObject(objects, object, TreeTask),
  );
  const first = tasks.slice(0, 1).find(isCode);
  const posed = { format: first?.format, language: first && languageOf(first), feedback: first?.feedback };
  const settings = settingsFile({
    ...tree,
    seed: seedName(tree),
    ...posed,
    text: tree.textTasks ? true : undefined,
  });
  const withPython = tasks.some(({ format }) => format === 'python');
  const runtime = options.standalone ? await standaloneFiles(tree.engine, withPython) : [];
  const written = [...files, settings, ...runtime];
  await writeFolder(dir, written);
  const { id, number, status, code } = version;
  // An audited log holds no motifs.
  const carries =
    version.carries &&
    (await mapConcurrently(version.carries, FETCHES, async (edit) => {
      const { detail } = await readObject(objects, edit.id, Manifest);
      return { ...edit, motif: (await readObject(objects, detail, Proposal)).motif };
    }));
  if (status !== 'accepted') warn(`${number} is ${status} (${code}).`);
  const bytes = written.reduce((total, { contents }) => total + Buffer.byteLength(contents), 0);
  const standalone = options.standalone ? { entry: 'index.js', bytes } : undefined;
  return {
    id,
    number,
    status,
    code,
    carries,
    dir,
    files: files.map(({ path }) => path),
    settings: settings.path,
    standalone,
  };
}
