// What a model may change of a command. Its program runs in the sandbox, with no network. But `setup` has the network,
// and a gain from another model or agent is no gain of the harness's. So those stay as they are, unless the owner says.
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Option } from 'commander';
import { type HarnessManifest, MANIFEST } from '../../schema/command-harness.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import { readObject } from '../../schema/objects.ts';
import { changesBetween, type Files } from '../../schema/patch.ts';
import { StoredTrial } from '../../schema/recording.ts';
import { oneLine } from '../../schema/text.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import { commandHarnessOf, parseManifest } from '../files/command-harness.ts';
import type { RecordingContext } from '../live/context.ts';
import { RecordedTrials } from '../trials/in-tree.ts';

export interface Bounds {
  /** Fields of harness.json, and files of the harness, that the owner lets a model change. */
  mayChange?: readonly string[] | undefined;
}

/** `args` can name a model, and load settings. */
const FIXED_FIELDS = ['setup', 'env', 'model', 'agent', 'version', 'args'];
const SKILL_FILE = /^(\.(claude|agents|codex|opencode)\/)?skills\//;
const FETCHES = 8;

export const mayChangeOption = (): Option =>
  new Option(
    '--may-change <name>',
    `on a command tree, let a model change this file, or one of ${FIXED_FIELDS.join(', ')} in harness.json; repeatable`,
  ).argParser((name: string, names: string[] = []) => [...names, name]);

const inside = (path: string): string => path.replace(/^(\.\/)?(harness\/)?/, '');

export function requireOwnersWord({ owner, settings }: TreeState, key: string, { mayChange = [] }: Bounds): void {
  if (mayChange.length > 0 && settings.commands && key !== owner)
    throw new PetriError('forbidden', `Only the owner of ${settings.tree} may give --may-change. Nothing was spent.`);
}

const fixedFields = ({ mayChange = [] }: Bounds): string[] =>
  FIXED_FIELDS.filter((field) => !mayChange.includes(field));

/** `setup` runs in the harness's folder, and nothing shows which of the files there it reads or runs. */
const feedsSetup = ({ setup }: HarnessManifest, { mayChange = [] }: Bounds): boolean =>
  setup !== undefined && !mayChange.includes('setup');

function whyFileIsFixed(path: string, manifest: HarnessManifest, bounds: Bounds): string | undefined {
  if (path === MANIFEST || bounds.mayChange?.map(inside).includes(path)) return undefined;
  const isProse = path.endsWith('.md');
  if (feedsSetup(manifest, bounds) && (!isProse || manifest.setup?.includes(basename(path))))
    return '"setup" could read or run it, with the network';
  if ('agent' in manifest && !isProse && !SKILL_FILE.test(path))
    return "the agent's settings could name another model or set variables";
  return undefined;
}

/** The bounds, as the proposer is told them. */
export function boundsText(files: Files, bounds: Bounds): string {
  const { manifest } = commandHarnessOf(files, 'harness');
  const fields = fixedFields(bounds).map((field) => `"${field}"`);
  const named = (bounds.mayChange ?? []).filter((name) => !FIXED_FIELDS.includes(name)).map(inside);
  const free = feedsSetup(manifest, bounds)
    ? ['.md files that "setup" does not name']
    : 'agent' in manifest && ['.md files', 'files under skills/'];
  return [
    fields.length > 0 && `In ${MANIFEST}, do not add, change or remove ${fields.join(', ')}.`,
    free && `Of the other files, change or add only these: ${[...free, ...named].join('; ')}.`,
    !bounds.mayChange?.includes('model') && 'It may call only the models that it calls now.',
  ]
    .filter(Boolean)
    .join(' ');
}

/**
 * Refuses a change that passes the bounds, before any of it runs. `start` is what the model was given: the parent's
 * files, or a merge of them with another version's.
 */
export function requireInBounds(parent: Files, changed: Files, bounds: Bounds, start = parent): void {
  const refuse = (what: string, name: string): never => {
    throw new PetriError(
      'bad-input',
      `${what} Leave it as it is. Only the owner can allow it, with --may-change ${name}.`,
    );
  };
  const { manifest } = commandHarnessOf(changed, 'harness');
  const paths = changesBetween(start, changed).map(({ path }) => inside(path));
  if (paths.includes(MANIFEST)) {
    const written = parent.find(({ path }) => inside(path) === MANIFEST)?.contents ?? '';
    const [before, after] = [parseManifest(written, MANIFEST), manifest].map((one) => new Map(Object.entries(one)));
    const field = fixedFields(bounds).find((name) => !isDeepStrictEqual(before?.get(name), after?.get(name)));
    if (field) refuse(`The proposal changes "${field}" in ${MANIFEST}.`, field);
  }
  for (const path of paths) {
    const why = whyFileIsFixed(path, manifest, bounds);
    if (why) refuse(`The proposal changes ${oneLine(path, 200)}, and ${why}.`, oneLine(path, 200));
  }
}

/** A program names its model in each request, so the proxy is told to pass only those that the tree already uses. */
export async function holdToModels({ tree, live }: RecordingContext, { mayChange = [] }: Bounds): Promise<void> {
  const { settings, served } = tree.state;
  if (!settings.commands || mayChange.includes('model')) return;
  const { id, tasks, scoreBp } = await tree.client.version(tree.name, 'head');
  // The root is the owner's own program, and its trials are the first.
  if (scoreBp === undefined) return;
  const recorded = await RecordedTrials.of(tree, await tree.files(await tree.resolve(id)));
  const billed = await mapConcurrently(
    tasks.flatMap(({ task }) => recorded.listed(task, 0) ?? []),
    FETCHES,
    async ({ trial }) => (await readObject(recorded.source, trial, StoredTrial)).bills,
  );
  live.commandModels = new Set([settings, ...served, ...billed.flat()].map(({ model }) => model));
}
