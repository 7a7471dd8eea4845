import { z } from 'zod';
import { PetriError } from '../../../schema/errors.ts';
import { parseShape } from '../../../schema/parse.ts';
import { oneLine } from '../../../schema/text.ts';
import { fieldsInAnyCase, folded, isFilled, isRecord, oneOrMore, optional, WrittenId, word } from '../fields.ts';
import { readRecords } from '../records.ts';
import { checkTaskCount } from '../tasks.ts';
import type { TaskDraft } from './draft.ts';
import { faultyLine, javaScriptDraft } from './javascript.ts';
import { proseDraft, pythonDraft } from './python.ts';

/** MultiPL-E has `name` and `tests`. The HumanEval family has `task_id` and `test`. MBPP has `test_list`. */
const SourceRecord = fieldsInAnyCase(
  z.object({
    name: optional(WrittenId),
    task_id: optional(WrittenId),
    language: optional(word(z.string())),
    prompt: optional(z.string('must be the text that a completion follows')),
    tests: optional(z.string()),
    test: optional(z.string()),
    canonical_solution: optional(z.string()),
    // A JavaScript record may hold anything in this, since it is not read from one.
    entry_point: z.string().optional().catch(undefined),
    test_list: z.unknown().optional(),
  }),
);

const ProseRecord = fieldsInAnyCase(
  z.object({
    text: optional(z.string()),
    code: optional(z.string()),
    test_setup_code: optional(z.string()),
    test_imports: optional(oneOrMore(z.string())),
    test_list: oneOrMore(z.string()).refine((tests) => tests.length > 0, 'must hold at least one test'),
    challenge_test_list: optional(oneOrMore(z.string())),
  }),
);

const LANGUAGE_IN_ID = /^(JavaScript|Python|CPP|Java|Go|Rust|TypeScript)\//i;

function languageOf(stated: string | undefined, prompt: string, where: string): 'javascript' | 'python' {
  if (!stated) return /^(async\s+)?def\s+\w+\s*\(/m.test(prompt) && faultyLine(prompt) ? 'python' : 'javascript';
  if (/^(js|javascript)$/i.test(stated)) return 'javascript';
  if (/^(py|python3?)$/i.test(stated)) return 'python';
  throw new PetriError(
    'bad-input',
    `${where} is not a JavaScript task or a Python task: its language is ${oneLine(stated, 40)}. Use the benchmark's file for one of those.`,
  );
}

/** By their words, the names of fields that hold tests. EvalPlus keeps its harder ones in `plus_input`. */
const TEST_FIELD =
  /(^|_)((unit)?tests?|testcases?|assert(s|ions?)?)(_(list|cases|code|suite))?$|^(base|plus)_inputs?$|^input_output$/;

/** `example_test` restates the examples that the prompt shows, and is no part of its benchmark's score. */
function requireTestsUsed(value: unknown, used: string[], where: string): void {
  const known = [...used, 'example_test'].map(folded);
  for (const [key, held] of Object.entries(isRecord(value) ? value : {})) {
    const words = key.replace(/(?<=[a-z])(?=[A-Z])|[\s-]/g, '_').toLowerCase();
    if (!TEST_FIELD.test(words) || known.includes(folded(key)) || !isFilled(held)) continue;
    throw new PetriError(
      'bad-input',
      `${where} has tests in "${oneLine(key, 40)}" that Petri cannot run, and wrong code could pass without them. Put them in "${used[0]}" as code, or remove the field.`,
    );
  }
}

function convert(value: unknown, where: string): TaskDraft {
  const record = parseShape(SourceRecord, value, where);
  const lacks = (fields: string): PetriError =>
    new PetriError(
      'bad-input',
      `${where} has no ${fields}. Give a task file of HumanEval, MBPP, MultiPL-E, HumanEval-X or HumanEvalPack, or name a table's columns with --input and --expected.`,
    );
  const id = record.task_id ?? record.name;
  if (id === undefined) throw lacks('"name" or "task_id"');
  const stated = record.language || LANGUAGE_IN_ID.exec(id)?.[1];

  if (record.test_list != null && (!stated || languageOf(stated, '', where) === 'python')) {
    const { code, test_list: asserts, ...rest } = parseShape(ProseRecord, value, where);
    const text = rest.text ?? record.prompt;
    if (!text?.trim()) throw lacks('"text" or "prompt"');
    const setup = [...(rest.test_imports ?? []), rest.test_setup_code ?? ''].join('\n');
    requireTestsUsed(value, ['test', 'tests', 'test_list', 'challenge_test_list'], where);
    const suites = [...new Set([record.test, record.tests])].flatMap((suite) => (suite?.trim() ? suite : []));
    return proseDraft(
      { id, text, code, setup, asserts: [...asserts, ...(rest.challenge_test_list ?? [])], suites },
      where,
    );
  }

  const { prompt, canonical_solution: canonical } = record;
  const field = isFilled(record.tests) ? 'tests' : 'test';
  const test = record[field];
  if (prompt === undefined) throw lacks('"prompt"');
  if (!test?.trim()) throw lacks('"tests" or "test"');
  requireTestsUsed(value, record.tests === record.test ? ['test', 'tests'] : [field], where);
  const task = { id, prompt, test, canonical };
  return languageOf(stated, prompt, where) === 'python'
    ? pythonDraft(task, record.entry_point, where)
    : javaScriptDraft(task, where);
}

/** A task for each record of a public benchmark's task file. */
export function draftRecords(text: string, name: string): TaskDraft[] {
  const records = readRecords(text, name);
  if (records.length === 0) {
    throw new PetriError('bad-input', `${name} holds no records. Check that it was saved in full.`);
  }
  checkTaskCount(records.length, name);
  const lineOf = new Map<string, number>();
  return records.map(({ line, value }) => {
    const draft = convert(value, `${name} line ${line}`);
    const { id } = draft.manifest;
    if (lineOf.has(id)) {
      throw new PetriError(
        'bad-input',
        `${name} line ${line} repeats the task "${id}" of line ${lineOf.get(id)}. Remove one.`,
      );
    }
    lineOf.set(id, line);
    return draft;
  });
}
