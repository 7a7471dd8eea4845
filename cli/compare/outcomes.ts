// Runs and scores one side's trials, and holds only what the answer needs of each. A transcript is dropped at once, or
// for a report compressed, so that memory does not grow with the replies.
import { createHash } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { z } from 'zod';
import type { CommandTrial } from '../../bench/runners/command.ts';
import type { Judge } from '../../bench/scorers/judge.ts';
import { textScorer } from '../../bench/scorers/text.ts';
import type { Score, ScoredTrial, Scorer, Side, Trial } from '../../bench/trial.ts';
import type { ReplySource } from '../../model/tape.ts';
import type { CommandTask } from '../../schema/command-task.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { cutText } from '../../schema/text.ts';
import { RunTrace, type TraceEvent } from '../../schema/trace.ts';
import type { Result } from '../../stats/rule.ts';
import { timeLimit } from '../local/time-limit.ts';
import type { Plan } from './plan.ts';
import type { AnyTask, Trials } from './sides.ts';

export interface Outcome extends Result, Score {
  /** Why it scored 0 with no whole answer to score. */
  fault?: string;
  /** A digest of the requests that it made. */
  asked: string;
  /** The models that answered a command. */
  models?: string[];
  /** Held only for a report, which reads it with `stepsOf`. */
  steps?: string;
  /** Held only until its trajectory is written. */
  scored?: ScoredTrial;
}

/** Where one side's trials of a task get their replies. */
export type Sources = (task: AnyTask) => { own: ReplySource; judge?: Judge; tests?: Scorer<CommandTask> };

/** Room for an agent's whole system prompt, since that is often where two sides differ. */
const TEXT_BYTES = 48_000;
const WHY_BYTES = 1000;

export function scorerOf(
  { sandbox, testSettings: settings }: Pick<Plan, 'sandbox' | 'testSettings'>,
  judge: Judge | undefined,
  tests?: Scorer<CommandTask>,
): Scorer<AnyTask> {
  return {
    async score(task, trial) {
      if (task.format === 'text') return textScorer(timeLimit, judge).score(task, trial);
      if (task.format === 'command') {
        if (!tests) throw new Error('A command task needs a sandbox.');
        return tests.score(task, trial);
      }
      const { testScorer } = await import('../../bench/scorers/tests.ts');
      return testScorer({ sandbox, settings }).score(task, trial);
    },
  };
}

/** Only a command's trial has these, since only a command chooses its models. */
const modelsIn = ({ bills }: Trial & Partial<Pick<CommandTrial, 'bills'>>): string[] | undefined =>
  bills && [...new Set(bills.map(({ model }) => model))];

const NOTHING_PRINTED = 'The answer was empty. A command gives it on stdout.';

function faultOf(task: AnyTask, { scoreBp, trial }: ScoredTrial): string | undefined {
  if (trial.fault || scoreBp > 0) return trial.fault?.why;
  if (modelsIn(trial)) return task.format === 'text' && trial.output.trim() === '' ? NOTHING_PRINTED : undefined;
  const stops = trial.transcript.flatMap((event) => (event.type === 'call' ? event.stopReason : []));
  if (stops.includes('request_too_long')) return 'The provider refused a request as too long.';
  if (stops.includes('refusal')) return 'The model or its content filter refused to answer.';
  if (stops.at(-1) === 'max_tokens') return 'The reply was cut off at its limit of tokens.';
  if (task.format !== 'text' || trial.output.trim() !== '') return undefined;
  return 'The answer was empty. A harness in code gives it as the file answer.txt.';
}

const Steps = RunTrace.pick({ answer: true, diff: true, files: true, events: true, notes: true }).partial();
type Steps = z.infer<typeof Steps>;

/** Two prompts make one call each, which holds nothing but the prompt, the input and the answer. */
async function stepsIn({ a, b }: Plan, task: AnyTask, trial: Trial & Partial<CommandTrial>): Promise<Steps> {
  const { output, files, change = [], transcript, printed, notes = [] } = trial;
  const logged = (kind: string, data: string | undefined): TraceEvent[] => (data ? [{ type: 'log', kind, data }] : []);
  const events = [
    ...transcript,
    ...logged('the proxy says', notes.join('\n')),
    ...logged('the end of its output', task.format === 'text' ? undefined : printed),
  ];
  const turns = a.kind === 'prompt' && b.kind === 'prompt' ? {} : { events };
  if (task.format === 'text') return { ...turns, answer: output };
  if (task.format !== 'command') return { ...turns, files };
  const { changeText } = await import('../print/change.ts');
  return { ...turns, files: [], diff: changeText(await task.starter.read(), change) };
}

export function packSteps(steps: Steps): string {
  const cut = (_: string, value: unknown): unknown => (typeof value === 'string' ? cutText(value, TEXT_BYTES) : value);
  return deflateRawSync(JSON.stringify(steps, cut)).toString('latin1');
}

export const stepsOf = ({ steps }: Outcome): Steps =>
  steps === undefined ? {} : Steps.parse(JSON.parse(inflateRawSync(Buffer.from(steps, 'latin1')).toString()));

export function outcomesOf(plan: Plan, trials: Trials, sources: Sources): Side<AnyTask, Outcome> {
  return async (task, runs) => {
    const { own, judge, tests } = sources(task);
    const asked = new Map<number, string[]>();
    const watched: ReplySource = (slots) => {
      const wanted = slots.map((slot) => ({ ...slot, first: !asked.has(slot.run) }));
      for (const { run, request } of slots) asked.set(run, [...(asked.get(run) ?? []), request]);
      return own(wanted);
    };
    const results = await trials(scorerOf(plan, judge, tests), watched)(task, runs);
    return mapConcurrently(results, 1, async (result) => {
      const { scoreBp, why, inputTokens, outputTokens, cost, trial } = result;
      const requests = [...new Set(asked.get(trial.run))].sort().join();
      const fault = faultOf(task, result);
      return {
        ...{ scoreBp, inputTokens, outputTokens, cost },
        ...(plan.trajectories !== undefined && { scored: result }),
        fault: fault && cutText(fault, WHY_BYTES),
        why: why && cutText(why, WHY_BYTES),
        asked: createHash('sha256').update(requests).digest().toString('base64', 0, 9),
        models: modelsIn(trial),
        steps: plan.holdsAnswers ? packSteps(await stepsIn(plan, task, trial)) : undefined,
      };
    });
  };
}
