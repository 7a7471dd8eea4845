import { PetriError } from '../../schema/errors.ts';
import { type ObjectSource, readObject } from '../../schema/objects.ts';
import { Evidence } from '../../schema/report.ts';
import type { DigestView, TreeView } from '../../schema/views.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import { headOf } from '../../tree/rules/survey.ts';
import { buildDigest } from '../../tree/views/digest/digest.ts';
import { storedState } from '../db/entries.ts';
import type { Platform } from '../platform/platform.ts';

type Made = DigestView & Pick<TreeView, 'topic'>;

async function readEvidence(source: ObjectSource, id: string | undefined): Promise<Evidence | undefined> {
  return id === undefined ? undefined : readObject(source, id, Evidence);
}

/** The latest digest, and the one object that a digest needs: the evidence of the head's check. */
export class Digests {
  readonly #source: ObjectSource;
  #head: { id: string | undefined; evidence: Evidence | undefined } = { id: undefined, evidence: undefined };
  #latest: { maxTokens: number; digest: Made } | undefined;

  constructor(source: ObjectSource) {
    this.#source = source;
  }

  async load(id: string | undefined): Promise<void> {
    this.#head = { id, evidence: await readEvidence(this.#source, id) };
  }

  /** Gives nothing until the head's evidence has been loaded. */
  make(state: TreeState, maxTokens: number): Made | undefined {
    if (this.#latest?.digest.chain === state.tip.chain && this.#latest.maxTokens === maxTokens)
      return this.#latest.digest;
    if (headOf(state)?.check?.evidence !== this.#head.id) return undefined;
    this.#latest = { maxTokens, digest: { ...buildDigest(state, this.#head.evidence, maxTokens), topic: state.topic } };
    return this.#latest.digest;
  }
}

/** The digest as it stood at an earlier entry. It folds the log afresh, so it runs outside the tree's ledger. */
export async function digestAt(
  { db, objects }: Platform,
  tree: string,
  seq: number,
  maxTokens: number,
): Promise<DigestView> {
  const state = await storedState(db, tree, seq);
  if (state?.tip.seq !== seq)
    throw new PetriError('not-found', `Tree ${tree} has ${state?.tip.seq ?? 0} entries, not ${seq}.`);
  return buildDigest(state, await readEvidence(objects.get, headOf(state)?.check?.evidence), maxTokens);
}
