import type { z } from 'zod';
import { Bp, Count, list, Text } from './fields.ts';
import * as v2 from './format2/objects.ts';

export const { TraceEvent } = v2;

/** How one task went in one run. */
export const RunTrace = v2.RunTrace.extend({
  answer: Text.optional().describe("From format 3 on: the harness's answer to a text task"),
  scoreBp: Bp.optional().describe('From format 3 on: a partial score'),
});

const Runs = list(RunTrace.extend({ runs: list(Count) }));

/** A task's runs. Runs that went the same way share an element. */
export const Trace = v2.Trace.extend({ failures: Runs, passes: Runs.optional().describe('From format 3 on') });

export type TraceEvent = z.infer<typeof TraceEvent>;
export type RunTrace = z.infer<typeof RunTrace>;
export type Trace = z.infer<typeof Trace>;
