// A workspace is a folder with harness/ and proposal.json.
import { existsSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { z } from 'zod';
import { MANIFEST } from '../../schema/command-harness.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { sortFiles } from '../../schema/ids.ts';
import { CONTRACT_PATH } from '../../schema/patch.ts';
import { commandFolderIn, readCommandHarness, versionFilesOf } from '../files/command-harness.ts';
import { readHarness, readTextFile, writeFolder } from '../files/folders.ts';
import { homeFolder } from '../files/home.ts';
import { readPrivate, writePrivate } from '../files/private.ts';
import { type ProposalFile, readProposal } from '../files/proposal.ts';
import { stateFolder } from '../local/state-folder.ts';
import { warn } from '../print/output.ts';

const PROPOSAL = 'proposal.json';

export interface Workspace {
  dir: string;
  proposal: ProposalFile;
  harness: SourceFile[];
}

const lastPath = (): string => join(homeFolder(), 'last-workspace.json');

export const isWorkspace = (dir: string): boolean => existsSync(join(dir, PROPOSAL));

export function isHarnessFolder(path: string): boolean {
  return (
    statSync(path, { throwIfNoEntry: false })?.isDirectory() === true &&
    ['harness', 'index.ts', MANIFEST].some((name) => existsSync(join(path, name)))
  );
}

/** A harness of any kind as a version's files. `dir` is its folder, or holds that as harness/. */
export async function readVersionFolder(dir: string): Promise<SourceFile[]> {
  const folder = commandFolderIn(dir);
  if (!folder) return readHarness(dir);
  return versionFilesOf(await readCommandHarness(folder, folder, { hidden: [stateFolder(), homeFolder()] }), warn);
}

/** A harness with a contract: its own, or else the one in `from`. */
export function withContract(harness: readonly SourceFile[], from: readonly SourceFile[]): SourceFile[] {
  const contract = [...harness, ...from].find((file) => file.path === CONTRACT_PATH);
  return sortFiles([...harness.filter((file) => file !== contract), ...(contract ? [contract] : [])]);
}

/** A folder under petri-work/ that is not taken. */
export function freeWorkspace(motif: string): string {
  for (let n = 1; ; n++) {
    const dir = join('petri-work', n === 1 ? motif : `${motif}-${n}`);
    if (!existsSync(dir)) return dir;
  }
}

export async function writeWorkspace({ dir, proposal, harness }: Workspace): Promise<void> {
  await writeFolder(dir, [...harness, { path: PROPOSAL, contents: `${JSON.stringify(proposal, undefined, 2)}\n` }]);
  writePrivate(lastPath(), { dir: resolve(dir), cwd: process.cwd() });
}

function defaultWorkspace(): string {
  if (isWorkspace('.')) return '.';
  const last = readPrivate(lastPath(), z.object({ dir: z.string(), cwd: z.string() }));
  if (last?.cwd === process.cwd() && isWorkspace(last.dir)) return relative('.', last.dir);
  throw new PetriError('not-found', 'There is no workspace here. Name its folder, or make one with `petri propose`.');
}

/** Without `dir`: this folder if it is a workspace, or else the last one proposed from here. */
export async function readWorkspace(dir = defaultWorkspace()): Promise<Workspace> {
  if (!isWorkspace(dir))
    throw new PetriError(
      'not-found',
      `${join(dir, PROPOSAL)} does not exist. Make a workspace with \`petri propose\`.`,
    );
  const path = join(dir, PROPOSAL);
  return {
    dir,
    proposal: readProposal(await readTextFile(path), path),
    harness: await readVersionFolder(dir),
  };
}
