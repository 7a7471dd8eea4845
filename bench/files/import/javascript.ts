import { getLineInfo, parse } from 'acorn';
import { PetriError } from '../../../schema/errors.ts';
import { oneLine } from '../../../schema/text.ts';
import { FILE_NAMES } from '../manifest.ts';
import { type Declaration, topLevelDeclarations } from './declarations.ts';
import type { TaskDraft } from './draft.ts';

/** A task whose prompt is the start of a program. */
export interface CompletionTask {
  id: string;
  prompt: string;
  test: string;
  /** What follows the prompt in the reference. */
  canonical: string | undefined;
}

export function notCode(where: string, prompt: string, line: number, language: string): PetriError {
  const text = oneLine(prompt.split(/\r\n?|\n/)[line - 1] ?? '', 80);
  return new PetriError(
    'bad-input',
    `${where} has a prompt whose line ${line} is not ${language}: "${text}". No completion of it could run. Make the line a comment, or remove the task.`,
  );
}

/** Where reading a text fails, if it does. */
function errorOffset(read: () => unknown): number | undefined {
  try {
    read();
    return undefined;
  } catch (error) {
    if (error instanceof SyntaxError && 'pos' in error && typeof error.pos === 'number') return error.pos;
    throw error;
  }
}

/** The line of a prompt's first syntax error. A prompt may stop in mid-function, though not in mid-token. */
export function faultyLine(prompt: string): number | undefined {
  const options = {
    ecmaVersion: 'latest',
    allowImportExportEverywhere: true,
    allowReturnOutsideFunction: true,
  } as const;
  const parsed = errorOffset(() => parse(prompt, options));
  const isEarly = parsed !== undefined && parsed < prompt.trimEnd().length;
  const offset = isEarly ? parsed : errorOffset(() => topLevelDeclarations(prompt));
  return offset === undefined ? undefined : getLineInfo(prompt, offset).line;
}

/** The function that the prompt leaves open comes last in it, and first here. `entry_point` is not always right. */
function exportsOf(prompt: string, where: string): [Declaration, ...Declaration[]] {
  const line = faultyLine(prompt);
  if (line !== undefined) throw notCode(where, prompt, line, 'JavaScript');
  const declared = topLevelDeclarations(prompt);
  const entry = declared.at(-1);
  if (!entry) throw new PetriError('bad-input', `${where} has a prompt that declares no function.`);
  const byName = new Map(declared.map((symbol) => [symbol.name, symbol]));
  byName.delete(entry.name);
  return [entry, ...byName.values()];
}

/** A test that defines its `test…` function and never calls it would check nothing. */
function withItsCall(test: string): string {
  const name = /^\s*const (test\w*) = \(\) =>/.exec(test)?.[1];
  return name && test.match(new RegExp(`\\b${name}\\b`, 'g'))?.length === 1 ? `${test.trimEnd()}\n${name}()\n` : test;
}

/** MultiPL-E, HumanEval-X and HumanEvalPack. */
export function javaScriptDraft({ id, prompt, test, canonical }: CompletionTask, where: string): TaskDraft {
  const symbols = exportsOf(prompt, where);
  return {
    manifest: {
      id,
      title: symbols[0].name,
      format: 'script',
      exports: symbols.map(({ name }) => name),
      signatures: symbols.map(({ signature }) => signature),
    },
    files: [
      { path: 'PROMPT.md', contents: prompt },
      { path: FILE_NAMES.script.test, contents: withItsCall(test) },
      ...(canonical?.trim() ? [{ path: FILE_NAMES.script.entry, contents: prompt + canonical }] : []),
    ],
  };
}
