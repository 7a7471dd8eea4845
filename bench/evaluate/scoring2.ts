// Engine 2's rules of evaluation, which are part of its artifact.
import * as frozen from '../../sandbox/engine2/evaluator.js';
import type { Scoring } from './scoring.ts';
import type * as source from './source/index.ts';

export const SCORING_2: Scoring = frozen.SCORING;

/** A merge's patch limits count from this, so a host offers its result and no other. */
export const mergeFiles: typeof source.mergeFiles = frozen.mergeFiles;
