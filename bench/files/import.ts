import { z } from 'zod';
import { messageOf, PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';
import { type Declaration, topLevelDeclarations } from './declarations.ts';
import { optional, WrittenId } from './fields.ts';
import { FILE_NAMES } from './manifest.ts';
import { isStray } from './paths.ts';
import { readRecords } from './records.ts';
import { loadTasks } from './tasks.ts';

export interface Imported {
  /** Every task folder's files. */
  files: SourceFile[];
  tasks: number;
  references: number;
}

/** MultiPL-E has `name` and `tests`. HumanEval-X and HumanEvalPack have `task_id` and `test`. */
const SourceRecord = z.object({
  name: optional(WrittenId),
  task_id: optional(WrittenId),
  language: optional(z.string()),
  prompt: z.string('must be the text that a completion follows'),
  tests: optional(z.string()),
  test: optional(z.string()),
  canonical_solution: optional(z.string()),
});

const OTHER_LANGUAGE = /^(Python|CPP|Java|Go|Rust|TypeScript)\//i;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

function notJavaScript(where: string, cause: string): PetriError {
  return new PetriError(
    'bad-input',
    `${where} is not a JavaScript task: ${cause}. Use the benchmark's JavaScript file.`,
  );
}

/** The function that the prompt leaves open comes last in it, and first here. `entry_point` is not always right. */
function exportsOf(prompt: string, where: string): Declaration[] {
  let declared: Declaration[];
  try {
    declared = topLevelDeclarations(prompt);
  } catch (error) {
    throw notJavaScript(where, `its prompt has a syntax error, ${oneLine(messageOf(error), 100)}`);
  }
  const entry = declared.at(-1);
  if (!entry) throw notJavaScript(where, 'its prompt declares no function');
  return [...new Map([entry, ...declared].map((symbol) => [symbol.name, symbol])).values()];
}

/** A test that defines its `test…` function and never calls it would check nothing. */
function withItsCall(test: string): string {
  const name = /^\s*const (test\w*) = \(\) =>/.exec(test)?.[1];
  return name && test.match(new RegExp(`\\b${name}\\b`, 'g'))?.length === 1 ? `${test.trimEnd()}\n${name}()\n` : test;
}

/** A name that every disk accepts, and that differs from those taken even where case does not count. */
function claimFolder(id: string, taken: Set<string>): string {
  const words = id.normalize('NFKC').match(/[\p{L}\p{N}_]+/gu) ?? ['task'];
  const plain = [...words.join('-')].slice(0, 60).join('');
  const base = WINDOWS_DEVICE.test(plain) || isStray(plain) ? `task-${plain}` : plain;
  const folded = (folder: string): string => folder.toUpperCase().toLowerCase();
  let folder = base;
  for (let n = 2; taken.has(folded(folder)); n++) folder = `${base}-${n}`;
  taken.add(folded(folder));
  return folder;
}

function convert(value: unknown, where: string): { id: string; files: Record<string, string> } {
  const record = parseShape(SourceRecord, value, where);
  const { prompt, language, canonical_solution: canonical } = record;
  const id = record.task_id ?? record.name;
  const test = record.tests ?? record.test;
  if (id === undefined || !test?.trim()) {
    const lacks = id === undefined ? '"name" or "task_id"' : '"tests" or "test"';
    throw new PetriError(
      'bad-input',
      `${where} has no ${lacks}. Give a MultiPL-E, HumanEval-X or HumanEvalPack task file.`,
    );
  }
  const stated = language ?? OTHER_LANGUAGE.exec(id)?.[1];
  if (stated && !/^(js|javascript)$/i.test(stated))
    throw notJavaScript(where, `its language is ${oneLine(stated, 40)}`);

  const symbols = exportsOf(prompt, where);
  const manifest = {
    id,
    title: symbols[0]?.name,
    format: 'script',
    exports: symbols.map(({ name }) => name),
    signatures: symbols.map(({ signature }) => signature),
  };
  const files = {
    'task.json': `${JSON.stringify(manifest, null, 2)}\n`,
    'PROMPT.md': prompt,
    [FILE_NAMES.script.test]: withItsCall(test),
    ...(canonical?.trim() ? { [FILE_NAMES.script.entry]: prompt + canonical } : {}),
  };
  return { id, files };
}

/** Turns a public benchmark's task file into task folders. */
export function importTasks(text: string, name: string): Imported {
  const lineOf = new Map<string, number>();
  const taken = new Set<string>();
  const files = readRecords(text, name).flatMap(({ line, value }) => {
    const { id, files } = convert(value, `${name} line ${line}`);
    if (lineOf.has(id)) {
      throw new PetriError(
        'bad-input',
        `${name} line ${line} repeats the task "${id}" of line ${lineOf.get(id)}. Remove one.`,
      );
    }
    lineOf.set(id, line);
    const folder = claimFolder(id, taken);
    return Object.entries(files).map(([path, contents]) => ({ path: `${folder}/${path}`, contents }));
  });
  if (files.length === 0)
    throw new PetriError('bad-input', `${name} holds no records. Check that it was saved in full.`);
  // Loading them applies a bench's limits before anything is written.
  const tasks = loadTasks(files, name);
  return { files, tasks: tasks.length, references: tasks.filter(({ reference }) => reference).length };
}
