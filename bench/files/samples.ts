import { z } from 'zod';
import { byteLength } from '../../schema/bytes.ts';
import { PetriError } from '../../schema/errors.ts';
import { LIMITS } from '../../schema/limits.ts';
import { parseShape } from '../../schema/parse.ts';
import type { Task } from '../../schema/task.ts';
import { cleanText } from '../../schema/text.ts';
import { plural } from '../../schema/words.ts';
import { fieldsInAnyCase, optional, WrittenId } from './fields.ts';
import { compareNaturally } from './paths.ts';
import { type FileRecord, readRecords } from './records.ts';

export interface Sample {
  task: Task;
  text: string;
  /** A completion follows the task's prompt. A solution stands alone. */
  kind: 'completion' | 'solution';
  line: number;
  /** The file has `null` here, as a tool writes when a request failed. The sample is an empty file. */
  isNull?: true;
}

type Program = Pick<Sample, 'text' | 'kind' | 'isNull'>;

const NULL_PROGRAM: Program = { text: '', kind: 'solution', isNull: true };

const Texts = z.array(z.string().nullable());
const Code = z.string().nullish();

/** HumanEval-X has `generation`, and MultiPL-E has `name` and `completions`. Each is read only in place of the usual field. */
const SampleRecord = fieldsInAnyCase(
  z.object({
    task_id: optional(WrittenId),
    completion: Code,
    solution: Code,
    name: z.unknown().optional(),
    generation: z.unknown().optional(),
    completions: z.unknown().optional(),
  }),
);

const asCompletion = (text: string | null): Program => (text === null ? NULL_PROGRAM : { text, kind: 'completion' });

function programsIn(record: z.infer<typeof SampleRecord>, task: Task, where: string): Program[] {
  const { completion, solution, generation, completions } = record;
  if (typeof solution !== 'string') {
    if (typeof completion === 'string') return [asCompletion(completion)];
    if (completions != null) return parseShape(Texts, completions, `${where}: "completions"`).map(asCompletion);
    if (generation != null) return [asCompletion(parseShape(z.string(), generation, `${where}: "generation"`))];
    if ([completion, solution, generation].includes(null)) return [NULL_PROGRAM];
    throw new PetriError('bad-input', `${where} has neither "completion" nor "solution". Give it one of them.`);
  }
  if (typeof completion !== 'string' || completion === solution) return [{ text: solution, kind: 'solution' }];

  // Some tools keep the assembled program beside the completion. That is one sample, told twice.
  const bare = (code: string): string => cleanText(code).trim();
  if (bare(solution) === bare(task.prompt + completion)) return [asCompletion(completion)];
  throw new PetriError(
    'ambiguous',
    `${where} has both "completion" and "solution", and they are different programs. Remove the one not to use.`,
  );
}

/** BigCode's harness saves whole programs, prompt and all. Other tools save only what follows the prompt. */
function listedProgram(text: string | null, task: Task): Program {
  if (text === null) return NULL_PROGRAM;
  if (text.startsWith(task.prompt)) return asCompletion(text.slice(task.prompt.length));
  const declared = [...text.matchAll(/^(?:async +)?(?:def|class|function|const|let|var) +([\p{ID_Continue}$]+)/gmu)];
  const [first] = task.exports;
  const canFollow = first && (task.format === 'script' || task.format === 'python');
  return { text, kind: canFollow && !declared.some(([, name]) => name === first.name) ? 'completion' : 'solution' };
}

function sampleOf(task: Task, program: Program, name: string, line: number): Sample {
  if (byteLength(program.text) > LIMITS.solutionBytes) {
    throw new PetriError(
      'too-large',
      `${name} line ${line} is over the limit of 256 KB for a solution. Remove or shorten it.`,
    );
  }
  return { task, ...program, text: program.text.toWellFormed(), line };
}

/** Nothing but its place ties a list to a task, so there has to be one for each. */
function fromLists(records: FileRecord[], name: string, tasks: Task[]): Sample[] {
  if (records.length !== tasks.length) {
    throw new PetriError(
      'ambiguous',
      `${name} holds ${plural(records.length, 'list')} of samples, and the bench has ${plural(tasks.length, 'task')}. Give one list for each task, in the order of their ids, or use {"task_id", "completion"} records.`,
    );
  }
  const inOrder = tasks.toSorted((a, b) => compareNaturally(a.id, b.id));
  return inOrder.flatMap((task, i) => {
    const { line = 0, value } = records[i] ?? {};
    const texts = parseShape(Texts, value, `${name} line ${line}`);
    return texts.map((text) => sampleOf(task, listedProgram(text, task), name, line));
  });
}

function fromRecords(records: FileRecord[], name: string, tasks: Task[]): Sample[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  return records.flatMap(({ line, value }) => {
    const where = `${name} line ${line}`;
    const record = parseShape(SampleRecord, value, where);
    if (record.task_id === undefined && record.name == null) {
      throw new PetriError('bad-input', `${where} is not valid: task_id is missing, and so is name.`);
    }
    const id = record.task_id ?? parseShape(WrittenId, record.name, `${where}: "name"`);
    // EvalPlus writes MBPP's task 2 as `Mbpp/2`.
    const task = byId.get(id) ?? byId.get(id.trim().replace(/^mbpp\//i, ''));
    if (!task) {
      throw new PetriError(
        'bad-input',
        `${where} names the task "${id}", which is not in the bench. Its ids look like "${tasks[0]?.id}".`,
      );
    }
    return programsIn(record, task, where).map((program) => sampleOf(task, program, name, line));
  });
}

/** A samples file's programs, in its order. `tasks` are in the bench's order. */
export function parseSamples(text: string, name: string, tasks: Task[]): Sample[] {
  const records = readRecords(text, name);
  const samples = (Array.isArray(records[0]?.value) ? fromLists : fromRecords)(records, name, tasks);
  if (samples.length > 0) return samples;
  throw new PetriError('bad-input', `${name} holds no samples. Give it one {"task_id", "completion"} record a line.`);
}

/** What to tell the user about samples that are `null`, if any are. */
export function nullWarning(samples: readonly Sample[], name: string): string | undefined {
  const nulls = samples.filter(({ isNull }) => isNull);
  if (!nulls[0]) return undefined;
  return `${name} has null in place of ${plural(nulls.length, 'sample')}, first for the task "${nulls[0].task.id}". Each counts as an empty sample, which fails.`;
}

export const programOf = ({ task, text, kind }: Sample): string => (kind === 'completion' ? task.prompt + text : text);
