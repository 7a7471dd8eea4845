import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { formatOf } from '../../schema/formats.ts';
import { contentId, harnessId, sortFiles } from '../../schema/ids.ts';
import { hasMarkers } from '../../schema/merge.ts';
import type { NodeSubmitted, TreeCreated } from '../../schema/messages.ts';
import { parseShape } from '../../schema/parse.ts';
import { applyPatch } from '../../schema/patch.ts';
import { Harness, type Idea, type Manifest, Proposal, type Submission } from '../../schema/version.ts';

/** A version ready to be signed: `body.node` is its id. */
export interface VersionDraft {
  body: NodeSubmitted;
  objects: [Manifest, Proposal, Harness];
}

export interface Origin {
  tree: string;
  genesis?: string;
  bench: string;
  parent: string;
  merges?: string;
  author: string;
}

export function draftVersion(
  { tree, genesis, bench, parent, merges, author }: Origin,
  idea: Idea,
  files: readonly SourceFile[],
): VersionDraft {
  const { hypothesis, nonce = '', metric = 'score', ...rest } = idea;
  const proposal = parseShape(Proposal, { protocol: 'petri/proposal/1', metric, ...rest }, 'The proposal');
  const harness = parseShape(Harness, { protocol: 'petri/harness/1', files: sortFiles(files) }, 'The harness');
  const manifest: Manifest = {
    protocol: 'petri/node/1',
    tree,
    parent,
    ...(merges && { merges }),
    author,
    harness: harnessId(harness.files),
    bench,
    detail: contentId(proposal),
    hypothesis,
    nonce,
  };
  const body: NodeSubmitted = {
    type: 'NodeSubmitted',
    tree,
    ...(genesis && { genesis }),
    bench,
    hyp: hypothesis,
    node: contentId(manifest),
    parent,
    ...(merges && { merges }),
  };
  return { body: metric === 'tokens' ? { ...body, metric } : body, objects: [manifest, proposal, harness] };
}

export function emptyPatch(): PetriError {
  return new PetriError(
    'empty-patch',
    'The patch is empty: this harness is the same as its parent. Change a file first.',
  );
}

/** A marker in a prompt would pass the typecheck. */
export function requireSettled(changed: readonly SourceFile[]): void {
  const marked = changed.filter(hasMarkers).map(({ path }) => path);
  if (marked.length === 0) return;
  throw new PetriError(
    'bad-input',
    `A merge's conflict is still marked in ${marked.join(', ')}. Keep the lines that you want between <<<<<<< and >>>>>>>, and delete the markers.`,
  );
}

export function draftChild(
  tree: Pick<TreeCreated, 'tree' | 'bench' | 'format'>,
  submission: Submission,
  parentFiles: readonly SourceFile[],
): VersionDraft {
  const { author, parent, merges, genesis, files, remove, ...idea } = submission;
  if (merges) requireSettled(files);
  const child = applyPatch(parentFiles, files, remove);
  if (harnessId(child) === harnessId(parentFiles)) throw emptyPatch();
  // Formats 1 and 2 hold smaller harnesses.
  parseShape(formatOf(tree).Object, { protocol: 'petri/harness/1', files: child }, 'The harness');
  return draftVersion({ tree: tree.tree, genesis, bench: tree.bench, parent, merges, author }, idea, child);
}
