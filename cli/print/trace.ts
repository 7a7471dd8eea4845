import type { Outcome } from '../../schema/fields.ts';
import type { ModelCall } from '../../schema/tape.ts';
import type { RunTrace, TraceEvent } from '../../schema/trace.ts';
import { indent, paint } from './output.ts';

/** One task of `petri run`. */
export interface Step extends Omit<RunTrace, 'outcome'> {
  task: string;
  tokens: number;
  outcome: Outcome | 'not-scored';
  missing?: ModelCall[];
}

/** The bar keeps a reply's own text from passing for one of our headings. */
function block(title: string, text = ''): string {
  const body = text
    .trimEnd()
    .split('\n')
    .map((line) => `${paint('dim', '│')} ${line}`.trimEnd());
  return indent([paint('cyan', title.replace(/\s+/g, ' ')), ...(text.trim() ? body : [])].join('\n'));
}

function eventText(event: TraceEvent): string {
  if (event.type === 'log') return block(`Log: ${event.kind}`, event.data);
  if (event.type === 'check') return block(`The harness's own check: ${event.outcome}`, event.output);
  const request = block(`Request${event.label ? ` (${event.label})` : ''}, ${event.inputTokens} tokens`, event.request);
  return `${request}\n${block(`Reply, ${event.outputTokens} tokens, ${event.stopReason}`, event.reply)}`;
}

export function stepText({ task, outcome, tokens, events, files, output, missing }: Step): string {
  const ending = missing
    ? missing.map((call) =>
        block('A request with no reply on tape', call.messages.map((message) => message.content).join('\n')),
      )
    : [...files.map((file) => block(`Code: ${file.path}`, file.contents)), block(`Tests: ${outcome}`, output)];
  const title = `${paint('bold', task)}  ${paint(outcome === 'pass' ? 'green' : 'red', outcome)}  ${tokens} tokens`;
  return [title, ...events.map(eventText), ...ending].join('\n');
}
