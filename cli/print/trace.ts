import type { Outcome } from '../../schema/fields.ts';
import type { ModelCall } from '../../schema/tape.ts';
import type { RunTrace } from '../../schema/trace.ts';
import { grouped, percent } from '../../schema/words.ts';
import { conversation, filesShown, headingOf, type Passage } from '../../tree/views/conversation.ts';
import { runsText } from '../../tree/views/flips.ts';
import { indent, paint } from './output.ts';

/** One run of one task. */
export interface Step extends Omit<RunTrace, 'outcome'> {
  task: string;
  tokens?: number;
  /** Which runs went this way, when it is read from a stored trace. */
  runs?: number[];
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

/** An agent's system prompt alone can fill many screens. `--json` has it all. */
const SHOWN_CHARACTERS = 2000;

export function shortened(text = ''): string {
  if (text.length <= SHOWN_CHARACTERS) return text;
  const half = SHOWN_CHARACTERS / 2;
  const gap = `\n[${grouped(text.length - SHOWN_CHARACTERS)} characters left out]\n`;
  return (text.slice(0, half) + gap + text.slice(-half)).toWellFormed();
}

function passageText(passage: Passage, isShort: boolean): string {
  const text = block(headingOf(passage), isShort ? shortened(passage.text) : passage.text);
  return passage.result ? `${text}\n${indent(passageText(passage.result, isShort))}` : text;
}

/** The turns before it have been shown. */
function missingText({ messages }: ModelCall): string {
  const turn = messages.at(-1);
  const results = (turn?.role === 'user' && turn.toolResults) || [];
  const text = [turn?.content, ...results.map(({ content }) => content)].filter(Boolean).join('\n');
  return block('A request with no reply on tape', text);
}

function endingText(step: Step): string[] {
  const { outcome, notes, diff, answer, output, missing } = step;
  if (missing) return missing.map(missingText);
  return [
    ...(notes ? [block('Notes', notes)] : []),
    ...(diff ? [block("The workspace's diff", diff)] : []),
    ...filesShown(step).map((file) => block(`Code: ${file.path}`, file.contents)),
    ...(answer === undefined ? [] : [block('Answer', answer)]),
    block(`${answer === undefined ? 'Tests' : 'Scorer'}: ${outcome}`, output),
  ];
}

export function stepText(step: Step, isShort = false): string {
  const { task, outcome, scoreBp, tokens, runs, events } = step;
  const title = [
    paint('bold', task),
    paint(outcome === 'pass' ? 'green' : 'red', outcome),
    ...(scoreBp ? [percent(scoreBp)] : []),
    ...(tokens === undefined ? [] : [`${tokens} tokens`]),
    ...(runs ? [`in ${runsText(runs)}`] : []),
  ].join('  ');
  return [
    title,
    ...conversation(events)
      .flat()
      .map((passage) => passageText(passage, isShort)),
    ...endingText(step),
  ].join('\n');
}
