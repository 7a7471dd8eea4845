// What a page's fork command holds in the places that its reader must fill in.
import { PetriError } from '../../schema/errors.ts';
import type { Idea } from '../../schema/version.ts';

export const PLACEHOLDERS = {
  motif: 'name-your-idea',
  hypothesis: {
    score: 'This change passes more tasks, because ...',
    tokens: 'This change saves tokens and loses no task, because ...',
  },
  whyNotUntested: 'This area is worth another try, because ...',
  contradicts: 'Unlike the earlier tries, this one ...',
} as const;

const FIELDS = ['motif', 'hypothesis', 'whyNotUntested', 'contradicts'] as const;

/** A placeholder is still one when an editor has changed its dots, its spaces or its letter case. */
const wordsOf = (text = ''): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

const UNFILLED = new Set(
  [
    PLACEHOLDERS.motif,
    ...Object.values(PLACEHOLDERS.hypothesis),
    PLACEHOLDERS.whyNotUntested,
    PLACEHOLDERS.contradicts,
  ].map(wordsOf),
);

/** A host asks this of a new proposal. It is no rule of the ledger, since older logs hold such proposals. */
export function requireFilledIn(idea: Pick<Idea, (typeof FIELDS)[number]>): void {
  const unfilled = FIELDS.filter((field) => UNFILLED.has(wordsOf(idea[field])));
  if (unfilled.length === 0) return;
  const quoted = unfilled.map((field) => `${field} (${JSON.stringify(idea[field])})`).join(' and ');
  throw new PetriError(
    'bad-input',
    `Fill in the proposal's ${quoted}. A placeholder would be signed for good. In a workspace, edit proposal.json.`,
  );
}
