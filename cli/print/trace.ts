import type { Outcome } from '../../schema/fields.ts';
import type { ModelCall } from '../../schema/tape.ts';
import type { RunTrace } from '../../schema/trace.ts';
import { conversation, headingOf, isInDiff, type Passage } from '../../tree/views/conversation.ts';
import { indent, paint } from './output.ts';

/** One task of `petri run`. */
export interface Step extends Omit<RunTrace, 'outcome'> {
  task: string;
  tokens: number;
  outcome: Outcome | 'not-scored';
  missing?: ModelCall[];
}

/** The bar keeps a reply's own text from passing for one of our headings. */
export function block(title: string, text = ''): string {
  const body = text
    .trimEnd()
    .split('\n')
    .map((line) => `${paint('dim', '│')} ${line}`.trimEnd());
  return indent([paint('cyan', title.replace(/\s+/g, ' ')), ...(text.trim() ? body : [])].join('\n'));
}

function passageText(passage: Passage): string {
  const text = block(headingOf(passage), passage.text);
  return passage.result ? `${text}\n${indent(passageText(passage.result))}` : text;
}

/** The turns before it have been shown. */
function missingText({ messages }: ModelCall): string {
  const turn = messages.at(-1);
  const results = (turn?.role === 'user' && turn.toolResults) || [];
  const text = [turn?.content, ...results.map(({ content }) => content)].filter(Boolean).join('\n');
  return block('A request with no reply on tape', text);
}

function endingText(step: Step): string[] {
  const { outcome, files, notes, diff, output, missing } = step;
  if (missing) return missing.map(missingText);
  return [
    ...(notes ? [block('Notes', notes)] : []),
    ...(diff ? [block("The workspace's diff", diff)] : []),
    ...files.filter((file) => !isInDiff(step, file)).map((file) => block(`Code: ${file.path}`, file.contents)),
    block(`Tests: ${outcome}`, output),
  ];
}

export function stepText(step: Step): string {
  const { task, outcome, tokens, events } = step;
  const title = `${paint('bold', task)}  ${paint(outcome === 'pass' ? 'green' : 'red', outcome)}  ${tokens} tokens`;
  return [title, ...conversation(events).flat().map(passageText), ...endingText(step)].join('\n');
}
