import type { TaskView } from './contract.js';

interface Block {
  code: string;
  language: string;
  closed: boolean;
}

const OPENING = /^(?:([ \t]*)|[^`]*[:.] *)(`{3,}|~{3,}) *([\w+-]*)[^`]*$/;
const JAVASCRIPT = /^(|[mc]?js|jsx|javascript|ecmascript|node|ts|typescript)$/i;
const DECLARATION = /^(?:export +)?(?:async +)?(?:function[ *]+|(?:class|const|let|var) +)([\w$\u00aa-\uffff]+)/gm;
const CODE_START = /^(?:(?:export|async|function|class|const|let|var)\b|\/[/*]|['"]use strict)/m;

/** Comments, strings, templates and regular expressions that are complete. */
const LITERAL =
  /\/\/.*|\/\*[\s\S]*?\*\/|'(?:\\[\s\S]|[^'\\\n])*'|"(?:\\[\s\S]|[^"\\\n])*"|`(?:\\[\s\S]|[^`\\])*`|(?<=[=(,:!&|?] ?|return )\/(?!\*)(?:\\.|\[.*?\]|[^/\\\n])+\//g;

const endsInsideLiteral = (code: string): boolean => /`|\/\*/.test(code.replace(LITERAL, ''));
const declaredIn = (code: string): string[] => [...code.matchAll(DECLARATION)].map((match) => match[1] ?? '');

/** A fence inside a comment or a template belongs to the code, as long as a later fence can close the block. */
function closeBlock(lines: string[], fence: string): { code: string; length: number } | undefined {
  const closing = new RegExp(`(?:^\\s*|(?<=[;}]))${fence}+\\s*$`);
  let first: { code: string; length: number } | undefined;
  for (const [i, line] of lines.entries()) {
    if (!closing.test(line)) continue;
    const candidate = { code: [...lines.slice(0, i), line.replace(closing, '')].join('\n'), length: i + 1 };
    if (!endsInsideLiteral(candidate.code)) return candidate;
    first ??= candidate;
  }
  return first;
}

function findBlocks(reply: string): Block[] {
  const lines = reply.split('\n');
  const blocks: Block[] = [];
  for (let at = 0; at < lines.length; at++) {
    const [, indent = '', fence, language = ''] = OPENING.exec(lines[at] ?? '') ?? [];
    if (!fence) continue;
    const rest = lines.slice(at + 1).map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
    const end = closeBlock(rest, fence);
    blocks.push({ code: end?.code ?? rest.join('\n'), language, closed: end !== undefined });
    at += end?.length ?? rest.length;
  }
  return blocks;
}

/** For each symbol, the last block that declares it, since a model corrects itself downward. Then their helpers. */
function assemble(blocks: Block[], symbols: string[]): string | undefined {
  const lastToDeclare = (name: string): Block | undefined => {
    const declaring = blocks.filter(({ code }) => declaredIn(code).includes(name));
    return declaring.filter(({ closed }) => closed).at(-1) ?? declaring.at(-1);
  };
  const chosen = new Set(symbols.flatMap((name) => lastToDeclare(name) ?? []));
  for (const { code } of chosen) {
    for (const [, called = ''] of code.matchAll(/(?<![.\w$])([\w$]+)\(/g)) {
      const helper = lastToDeclare(called);
      if (!helper) continue;
      const taken = [...chosen].flatMap((block) => declaredIn(block.code));
      if (!declaredIn(helper.code).some((name) => taken.includes(name))) chosen.add(helper);
    }
  }
  const parts = blocks.filter((block) => chosen.has(block)).map(({ code }) => code);
  return parts.length > 0 ? parts.join('\n') : undefined;
}

/** Unfenced code, without the prose before its first statement and after its last. */
function withoutProse(reply: string): string {
  const lines = reply.slice(Math.max(0, reply.search(CODE_START))).split('\n');
  const last = lines.map((line) => /^[})\]]|[;}]\s*$/.test(line) || CODE_START.test(line)).lastIndexOf(true);
  return lines.slice(0, last + 1).join('\n');
}

/** The program in a model's reply, however the reply is laid out. */
export function extractProgram(reply: string, task: TaskView): string {
  const text = reply.replace(/\r\n?/g, '\n');
  const symbols = task.exportedSymbols.map(({ name }) => name);
  const declaresSymbol = (code: string): boolean => declaredIn(code).some((name) => symbols.includes(name));
  const blocks = findBlocks(text).filter(({ language }) => JAVASCRIPT.test(language));

  const assembled = assemble(blocks, symbols);
  if (assembled !== undefined) return assembled;
  if (declaresSymbol(text)) return withoutProse(text);
  const longest = blocks.sort((a, b) => b.code.length - a.code.length)[0]?.code ?? text;
  // Public benchmarks end their prompt inside the function, and a model may reply with only the rest of it.
  const continues =
    task.format === 'script' &&
    /\{\s*$/.test(task.prompt) &&
    !symbols.some((name) => longest.includes(`function ${name}`));
  return continues ? task.prompt + longest : longest;
}
