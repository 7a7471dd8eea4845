import { z } from 'zod';
import { line, Text } from '../../schema/fields.ts';
import { LIMITS } from '../../schema/limits.ts';
import { parseShape } from '../../schema/parse.ts';
import { mostFuel, Task, TaskFormat } from '../../schema/task.ts';
import {
  Identifier,
  isRecord,
  numeric,
  oneOrMore,
  optional,
  requireOwnFields,
  WrittenId,
  withFieldNames,
  word,
} from './fields.ts';
import { isJavaScript, isPython } from './imports.ts';
import { isStray, staysInside } from './paths.ts';
import { parseWrittenJson } from './written-json.ts';

export const FILE_NAMES = {
  module: { test: 'test.mjs', entry: 'solution.mjs' },
  script: { test: 'test.js', entry: 'solution.js' },
  jest: { test: 'test.js', entry: 'solution.js' },
  python: { test: 'test.py', entry: 'solution.py' },
} as const;

export const InnerPath = line(1, 200)
  .transform((path) => path.replace(/^\.\//, ''))
  .refine((path) => staysInside(path) && !isStray(path), 'must be a path inside the task folder');

/** A line that an editor wrapped is still one line, and a blank one is none. */
const unwrapped = (text: unknown): unknown =>
  typeof text === 'string' ? (text.trim() && text.replace(/\s*[\t\r\n]\s*/g, ' ')) || undefined : text;

const Fields = z.object({
  id: WrittenId,
  title: optional(z.preprocess(unwrapped, line(1, 200).optional())),
  language: word(z.string()).optional().catch(undefined),
  format: optional(word(TaskFormat)),
  exports: optional(oneOrMore(Identifier)),
  signatures: optional(
    z.union([oneOrMore(Text), z.record(z.string(), Text)], 'must be a list, or a map from name to signature'),
  ),
  entry: optional(InnerPath),
  constraints: optional(oneOrMore(Text)),
  fuel: optional(numeric(Task.shape.fuel)),
  feedback: optional(numeric(z.int().min(0).max(LIMITS.calls))),
  runSkipped: optional(z.union([z.boolean(), word(z.stringbool())], 'must be true or false')),
  solutionFiles: optional(oneOrMore(InnerPath)),
  testFile: optional(InnerPath),
  moreTests: optional(oneOrMore(InnerPath)),
  support: optional(oneOrMore(InnerPath)),
});

/** What a `task.json` holds, in the spelling that Petri writes. */
export type WrittenManifest = Pick<z.output<typeof Fields>, 'id'> & Partial<z.output<typeof Fields>>;

const TaskManifest = Fields.transform(
  ({ format: stated, language, exports: listed, signatures = [], ...rest }, context) => {
    const format = stated ?? (/^(py|python ?[\d.]*)$/.test(language ?? '') ? 'python' : 'module');
    const problem = (field: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [field], message });
    const names = listed ?? [];
    if (names.length === 0 && (format === 'script' || (format === 'module' && !listed))) {
      const isForeign = !stated && language && !/^(js|ts|node|javascript|typescript)/.test(language);
      if (isForeign)
        problem('language', 'must be JavaScript, TypeScript or Python. For any other, set "format": "command"');
      else problem('exports', 'must name at least one symbol, unless "format" is "python" or "jest"');
    }
    if (new Set(names).size < names.length) problem('exports', 'names a symbol twice');
    if (Object.keys(signatures).length > names.length) problem('signatures', 'has more entries than exports');

    if ((rest.fuel ?? 0) > mostFuel(format)) problem('fuel', `must be at most ${mostFuel(format)} in this format`);

    const isCode = format === 'python' ? isPython : isJavaScript;
    const kinds = format === 'python' ? '.py' : '.js, .mjs, .cjs or .ts';
    if (rest.entry !== undefined && (!isCode(rest.entry) || /^test\.m?js$/.test(rest.entry))) {
      problem('entry', `must be a ${kinds} path other than the test, since "format" is "${format}"`);
    }
    if (rest.testFile !== undefined && !isCode(rest.testFile)) problem('testFile', `must be a ${kinds} path`);
    if (rest.moreTests && !rest.moreTests.every(isCode)) problem('moreTests', `must be ${kinds} paths`);

    const byName = new Map(
      Array.isArray(signatures) ? names.map((name, i) => [name, signatures[i]]) : Object.entries(signatures),
    );
    const exports = names.map((name) => {
      const signature = byName.get(name);
      if (signature === undefined) problem('signatures', `has none for ${name}`);
      return { name, signature: signature ?? '' };
    });
    return { ...rest, title: rest.title ?? rest.id, format, exports };
  },
);

export interface TaskManifest extends z.output<typeof TaskManifest> {
  /** The fields that were passed over, each with the reason. */
  ignored: string[];
}

const FIRST_FIELDS = ['id', 'title', 'format', 'exports', 'signatures', 'entry', 'constraints', 'fuel'];

/**
 * The first release ignored every other key, so a task in one of its formats may keep a note under a name that now has
 * a meaning. Such a value is of the wrong type altogether, and the task still loads without it.
 */
function notesIn(written: unknown, renamed: unknown): z.core.$ZodIssue[] {
  if (!isRecord(written) || !isRecord(renamed)) return [];
  if (![undefined, null, 'module', 'script'].some((format) => format === written.format)) return [];
  return (Fields.safeParse(renamed).error?.issues ?? []).filter(({ code, path: [key, inner] }) => {
    const wasRead = FIRST_FIELDS.some((field) => field === key && Object.hasOwn(written, field));
    const isNumber = typeof renamed[String(key)] === 'number';
    return (
      !wasRead && !isNumber && inner === undefined && code.startsWith('invalid_') && key !== 'id' && key !== 'title'
    );
  });
}

export function parseManifest(text: string, name: string): TaskManifest {
  const written = parseWrittenJson(text, name);
  const renamed = withFieldNames(written, Object.keys(Fields.shape));
  const notes = notesIn(written, renamed);
  const fields = isRecord(renamed)
    ? { ...renamed, ...Object.fromEntries(notes.map(({ path }) => [path[0], undefined])) }
    : renamed;
  // A `test` that only names the usual test file asks for nothing else.
  const isUsual = isRecord(written) && Object.values(FILE_NAMES).some(({ test }) => test === written.test);
  requireOwnFields(isUsual ? { ...written, test: null } : written, 'code', name);
  const limits = Object.keys(isRecord(written) ? written : {}).filter((key) =>
    /^(timeout|time_?limit|memory)/i.test(key),
  );
  return {
    ...parseShape(TaskManifest, fields, name),
    ignored: [
      ...notes.map(({ path, message }) => `Its "${String(path[0])}" is ignored: ${message}.`),
      ...limits.map((key) => `Its "${key}" is ignored: a code task's memory is fixed, and "fuel" limits its time.`),
    ],
  };
}
