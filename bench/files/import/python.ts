// These benchmarks run the solution and the test as one program. Here they run apart, so a test has to be given the
// imports and helpers that it found in the solution, and the solution has to export the rest.
import { PetriError } from '../../../schema/errors.ts';
import { cleanText } from '../../../schema/text.ts';
import { FILE_NAMES } from '../manifest.ts';
import {
  definedNames,
  definitionOf,
  freeNames,
  headOf,
  isImport,
  type PythonStatement,
  topLevelStatements,
} from '../python.ts';
import type { TaskDraft } from './draft.ts';
import { type CompletionTask, notCode } from './javascript.ts';

/** A task whose prompt is a sentence, with a whole program as its reference. */
export interface ProseTask {
  id: string;
  text: string;
  code: string | undefined;
  setup: string;
  asserts: string[];
  /** Whole programs of further tests, as in MBPP+. */
  suites: string[];
}

type Definitions = Map<string, PythonStatement>;

const KEYWORDS =
  'and|assert|async|await|class|def|del|for|from|global|if|import|in|is|lambda|match|not|or|raise|type|while|with';
/** Two words in a row, which in Python only a keyword can begin or join. */
const PROSE = new RegExp(`^(?!(${KEYWORDS})\\b)\\w+ +(?!(${KEYWORDS})\\b)\\w|^\\/\\/`);

const statementsOf = (source: string): PythonStatement[] => topLevelStatements(cleanText(source));

const definitionsIn = (statements: PythonStatement[]): Definitions =>
  new Map(statements.flatMap((statement) => definedNames(statement).map((name) => [name, statement])));

/** The imports that give a name which `code` uses. One that it does not need must not be able to fail it. */
function importsFor(code: string, statements: PythonStatement[]): string[] {
  const used = new Set(freeNames(code));
  const needed = statements.filter(isImport).filter((statement) => {
    const given = statement.code.replace(/^[\s\S]*?\bimport\b/, '').match(/\w+|\*/g) ?? [];
    return given.some((name) => name === '*' || used.has(name));
  });
  return [...new Set(needed.map(({ text }) => text))];
}

/** A class is of no use to a test unless it takes the same arguments. */
function signatureOf(statement: PythonStatement): string {
  const init = definitionOf(statement)?.kind === 'class' && /def __init__\s*\([^)]*\)/.exec(statement.text)?.[0];
  return init ? `${headOf(statement)}: ${init}` : headOf(statement);
}

function draftOf(
  id: string,
  exported: [string, string][],
  texts: { prompt: string; test: string[]; reference: string | undefined },
): TaskDraft {
  const test = texts.test.filter((part) => part.trim()).join('\n\n');
  return {
    manifest: {
      id,
      title: exported[0]?.[0] ?? id,
      format: 'python',
      exports: exported.map(([name]) => name),
      signatures: exported.map(([, signature]) => signature),
    },
    files: [
      { path: 'PROMPT.md', contents: texts.prompt },
      { path: FILE_NAMES.python.test, contents: `${test.trimEnd()}\n` },
      ...(texts.reference === undefined ? [] : [{ path: FILE_NAMES.python.entry, contents: texts.reference }]),
    ],
  };
}

function signaturesOf(names: string[], definitions: Definitions): [string, string][] {
  return names.flatMap((name) => {
    const statement = definitions.get(name);
    return statement ? [[name, signatureOf(statement)]] : [];
  });
}

/** The definitions that `code` needs, directly or through one another. */
function helpersFor(code: string, definitions: Definitions): Set<PythonStatement> {
  const helpers = new Set(freeNames(code).flatMap((name) => definitions.get(name) ?? []));
  for (const { text } of helpers) {
    for (const inner of freeNames(text).flatMap((name) => definitions.get(name) ?? [])) helpers.add(inner);
  }
  return helpers;
}

/** The call that a test lacks, if it defines `check` and never calls it. */
function missingCall(test: string, entry: string): string {
  const own = statementsOf(test);
  const isCheck = (statement: PythonStatement): boolean => definitionOf(statement)?.name === 'check';
  const isCalled = own.some((other) => !isCheck(other) && /\bcheck\s*\(/.test(other.code));
  return own.some(isCheck) && !isCalled ? `check(${entry})` : '';
}

/** HumanEval, and the Python of MultiPL-E, HumanEval-X and HumanEvalPack. */
export function pythonDraft(task: CompletionTask, entryPoint: string | undefined, where: string): TaskDraft {
  const { id, prompt, test, canonical } = task;
  const given = statementsOf(prompt);
  const prose = given.find(({ code }) => PROSE.test(code));
  if (prose) throw notCode(where, prompt, prose.line, 'Python');
  const functions = given.flatMap((statement) => definitionOf(statement)?.name ?? []);
  const entry = functions.find((name) => name === entryPoint?.trim()) ?? functions.at(-1);
  if (entry === undefined) throw new PetriError('bad-input', `${where} has a prompt that declares no function.`);

  // The test has its own copy of a helper that the prompt gives, or a solution could redefine it to agree with anything.
  const fixed = definitionsIn(given);
  const signature = signaturesOf([entry], fixed);
  for (const name of [entry, functions.at(-1) ?? entry]) fixed.delete(name);
  const needed = helpersFor(test, fixed);
  const helpers = given.filter((statement) => needed.has(statement)).map(({ text }) => text);

  const reference = canonical?.trim() ? prompt + canonical : undefined;
  const whole = statementsOf(reference ?? prompt);
  const others = freeNames(test).filter((name) => name !== entry && !fixed.has(name));
  const imports = importsFor([...helpers, test].join('\n'), whole);
  return draftOf(id, [...signature, ...signaturesOf(others, definitionsIn(whole))], {
    prompt,
    test: [imports.join('\n'), ...helpers, test.replace(/^\s*\n/, '').trimEnd(), missingCall(test, entry)],
    reference,
  });
}

/** MBPP. Its text does not name the function, so the custom is to show the first test too. */
export function proseDraft({ id, text, code, setup, asserts, suites }: ProseTask, where: string): TaskDraft {
  if (!code?.trim()) {
    throw new PetriError('bad-input', `${where} has no "code", which shows the names that a solution must define.`);
  }
  const whole = statementsOf(code);
  const definitions = definitionsIn(whole);
  const entry = freeNames(asserts.join('\n')).find((name) => definitions.has(name)) ?? '';
  const more = suites.flatMap((suite) => [suite, missingCall(suite, entry)]);
  const test = cleanText([setup, ...asserts, ...more].join('\n')).trim();
  const free = new Set(freeNames(test));
  const names = [...new Set([...freeNames(asserts.join('\n')), ...free])].filter((name) => free.has(name));
  const exported = signaturesOf(names, definitions);

  // As comments, so that the prompt followed by a completion is a program.
  const shown = [text.trim(), 'Your code should pass this test:', setup.trim(), asserts[0]?.trim()].filter(Boolean);
  const lines = shown.join('\n').split(/\r\n?|\n/);
  const prompt = lines.map((line) => `${`# ${line}`.trimEnd()}\n`).join('');
  const imports = importsFor(test, whole).join('\n');
  return draftOf(id, exported, { prompt, test: [imports, test], reference: code });
}
