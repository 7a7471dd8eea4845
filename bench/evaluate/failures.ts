import type { TestResult } from '../../sandbox/api.ts';
import { oneLine } from '../../schema/text.ts';
import type { Sample } from '../files/samples.ts';

export interface CommonFailure {
  /** The same words for every sample that failed in this way. */
  cause: string;
  /** Present when the fault is more likely the file's or the task's than the model's. */
  hint?: string;
  /** The sandbox lacks something that the run needed. */
  isLacking?: true;
}

export interface CountedFailure extends CommonFailure {
  count: number;
}

const FENCE = /^[ \t]*(```|~~~)/m;

export function failureOf({ task, text, kind }: Sample, { outcome, output, unsupported }: TestResult): CommonFailure {
  if (unsupported) {
    return {
      cause: `uses ${oneLine(unsupported, 100)}, which the sandbox does not have`,
      hint: 'If it is the test that uses it, no sample can pass. `petri bench check` names such tasks, and a command task runs the real tools.',
      isLacking: true,
    };
  }
  if (text.trim() === '') return { cause: 'is empty' };
  if (FENCE.test(text)) {
    return {
      cause: 'holds a Markdown code fence',
      hint: 'These look like chat replies, and a sample is run as it stands. Put only the code in "solution", or use `petri tape import` with a harness that extracts it.',
    };
  }
  if (outcome === 'timeout') return { cause: 'runs out of fuel' };
  if (outcome === 'crash') return { cause: 'runs out of memory or stack' };
  const error = /\b[A-Z]\w*Error\b/.exec(output)?.[0];
  if (error === undefined || error === 'AssertionError') return { cause: 'fails a test' };
  const cause = `ends in ${oneLine(error, 60)}`;
  if (kind === 'completion' && /^(Syntax|Indentation)Error$/.test(error)) {
    const hint = `A "completion" is run after the task's prompt. A whole ${task.entry} belongs in "solution".`;
    return { cause, hint };
  }
  return { cause };
}

export class FailureCounts {
  readonly #byCause = new Map<string, CountedFailure>();

  add(failure: CommonFailure): void {
    const earlier = this.#byCause.get(failure.cause);
    this.#byCause.set(failure.cause, { ...earlier, ...failure, count: (earlier?.count ?? 0) + 1 });
  }

  /** The commonest first. Ties are in the order of their words, since results arrive in no fixed order. */
  list(): CountedFailure[] {
    return [...this.#byCause.values()].sort((a, b) => b.count - a.count || (a.cause < b.cause ? -1 : 1));
  }
}
