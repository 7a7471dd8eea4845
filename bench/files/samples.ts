import { z } from 'zod';
import { byteLength } from '../../schema/bytes.ts';
import { PetriError } from '../../schema/errors.ts';
import { LIMITS } from '../../schema/limits.ts';
import { parseShape } from '../../schema/parse.ts';
import type { Task } from '../../schema/task.ts';
import { cleanText } from '../../schema/text.ts';
import { optional, WrittenId } from './fields.ts';
import { readRecords } from './records.ts';

export interface Sample {
  task: Task;
  text: string;
  /** A completion follows the task's prompt. A solution stands alone. */
  kind: 'completion' | 'solution';
  line: number;
}

const SampleRecord = z.object({ task_id: WrittenId, completion: optional(z.string()), solution: optional(z.string()) });

function chooseField(record: z.infer<typeof SampleRecord>, task: Task, where: string): Pick<Sample, 'text' | 'kind'> {
  const { completion, solution } = record;
  if (solution === undefined) {
    if (completion !== undefined) return { text: completion, kind: 'completion' };
    throw new PetriError('bad-input', `${where} has neither "completion" nor "solution". Give it one of them.`);
  }
  if (completion === undefined || completion === solution) return { text: solution, kind: 'solution' };

  // Some tools keep the assembled program beside the completion. That is one sample, told twice.
  const bare = (code: string): string => cleanText(code).trim();
  if (bare(solution) === bare(task.prompt + completion)) return { text: completion, kind: 'completion' };
  throw new PetriError(
    'ambiguous',
    `${where} has both "completion" and "solution", and they are different programs. Remove the one not to use.`,
  );
}

/** A samples file's programs, in its order. */
export function parseSamples(text: string, name: string, tasks: Task[]): Sample[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const samples = readRecords(text, name).map(({ line, value }) => {
    const where = `${name} line ${line}`;
    const record = parseShape(SampleRecord, value, where);
    const task = byId.get(record.task_id);
    if (!task) {
      throw new PetriError(
        'bad-input',
        `${where} names the task "${record.task_id}", which is not in the bench. Its ids look like "${tasks[0]?.id}".`,
      );
    }
    const { text, kind } = chooseField(record, task, where);
    if (byteLength(text) > LIMITS.solutionBytes) {
      throw new PetriError('too-large', `${where} is over the limit of 256 KB for a solution. Remove or shorten it.`);
    }
    return { task, text: text.toWellFormed(), kind, line };
  });
  if (samples.length > 0) return samples;
  throw new PetriError('bad-input', `${name} holds no samples. Give it one {"task_id", "completion"} record a line.`);
}

export const programOf = ({ task, text, kind }: Sample): string => (kind === 'completion' ? task.prompt + text : text);
