import { continuePrompt, endsInsideFunction, withPreamble } from './completion.js';
import type { TaskView } from './contract.js';
import { type Block, readLayout } from './fences.js';
import { definedIn, type Syntax, syntaxOf, withoutProse } from './syntax.js';

/** Some servers leave a model's thinking in its reply, with or without the opening tag. */
const THINKING = /^\s*<think(?:ing)?>[\s\S]*?<\/think(?:ing)?>|^[\s\S]*?\n<\/think>(?=\n)/;

/** A comment that stands for code which was left out. */
const ELISION =
  /(?:\/\/|\/\*|#) *(?:\.\.\.|…|.*\b(?:rest|remaining|existing|same)\b.*\b(?:above|before|unchanged|code|implementation)\b)/i;

/** For each symbol, the last whole block that defines it, since a model corrects itself downward. Then their helpers. */
function assemble(blocks: Block[], symbols: string[], syntax: Syntax, mayRedefine: boolean): string | undefined {
  const names = new Map(blocks.map((block) => [block, definedIn(block.code, syntax)]));
  const namesOf = (block: Block): string[] => names.get(block) ?? [];
  const lastToDefine = (name: string): Block | undefined => {
    const defining = blocks.filter((block) => namesOf(block).includes(name));
    const closed = defining.filter((block) => block.closed);
    return (
      defining.filter((block) => block.closed && !ELISION.test(block.code)).at(-1) ?? closed.at(-1) ?? defining.at(-1)
    );
  };
  const chosen = new Set<Block>();
  const clashes = (block: Block): boolean =>
    [...chosen].some((other) => namesOf(other).some((name) => namesOf(block).includes(name)));

  const defined = (block: Block): number => symbols.filter((name) => namesOf(block).includes(name)).length;
  const mains = symbols.flatMap((name) => lastToDefine(name) ?? []).sort((a, b) => defined(b) - defined(a));
  for (const block of mains) if (mayRedefine || !clashes(block)) chosen.add(block);
  for (const { code } of chosen) {
    for (const [, called = ''] of code.matchAll(/(?<![.\w$])([\w$]+)\(/g)) {
      const helper = lastToDefine(called);
      if (helper && !clashes(helper)) chosen.add(helper);
    }
  }
  const parts = blocks.filter((block) => chosen.has(block)).map(({ code }) => code);
  return parts.length > 0 ? parts.join('\n') : undefined;
}

/** A task that lists no symbols has them in its stub. */
function symbolsOf({ exportedSymbols, starterFiles, entryFile }: TaskView, syntax: Syntax): string[] {
  if (exportedSymbols.length > 0) return exportedSymbols.map(({ name }) => name);
  return definedIn(starterFiles.find(({ path }) => path === entryFile)?.contents ?? '', syntax);
}

/** The code that defines the task's symbols, if the text has any. */
function findDefinitions(text: string, task: TaskView, syntax: Syntax): string | undefined {
  const symbols = symbolsOf(task, syntax);
  const { blocks, unfenced } = readLayout(text, syntax);
  const loose = unfenced.map((part) => ({ code: withoutProse(part, syntax), closed: true, label: '' }));
  const mayRedefine = task.format === 'script' || task.format === 'python';
  return assemble(blocks, symbols, syntax, mayRedefine) ?? assemble(loose, symbols, syntax, mayRedefine);
}

/** The block that is labelled with the file's name, or else the longest. */
function bestGuess(text: string, { entryFile }: TaskView, syntax: Syntax, continues: boolean): string {
  const { blocks, unfenced } = readLayout(text, syntax);
  const [lead = ''] = unfenced;
  if (continues && /^\n*[ \t]/.test(lead) && lead.trim() !== '' && withoutProse(lead, syntax) !== '') return lead;
  const named = blocks.filter(({ label }) => label.split(/[^\w./-]+/).includes(entryFile));
  const [longest] = (named.length > 0 ? named : blocks).sort((a, b) => b.code.length - a.code.length);
  return longest?.code ?? (continues ? lead : withoutProse(lead, syntax));
}

/** The program in a model's reply, however the reply is laid out. */
export function extractProgram(reply: string, task: TaskView): string {
  const syntax = syntaxOf(task);
  const whole = reply.replace(/\r\n?/g, '\n');
  const answer = whole.replace(THINKING, '');
  const code = findDefinitions(answer, task, syntax);
  if (code !== undefined) return withPreamble(code, task);
  const continues = endsInsideFunction(task);
  const guess = bestGuess(answer, task, syntax, continues);
  if (guess.trim() === '' && answer !== whole) return withPreamble(findDefinitions(whole, task, syntax) ?? '', task);
  return continues ? continuePrompt(guess, task) : guess;
}
