// What a page's fork command holds in place of an author's own words.
import type { Metric } from '../../schema/fields.ts';

/** Each sentence ends in an ellipsis, where its author has still to say why. */
export const PLACEHOLDERS = {
  motif: 'name-your-idea',
  hypothesis: {
    score: 'This change passes more tasks, because ...',
    tokens: 'This change saves tokens and loses no task, because ...',
  } satisfies Record<Metric, string>,
  whyNotUntested: 'This area is worth another try, because ...',
};
