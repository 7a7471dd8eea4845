// A run's events as a conversation: each turn once, and each tool call with its result.
import type { SourceFile } from '../../schema/fields.ts';
import type { RunTrace, TraceEvent } from '../../schema/trace.ts';
import { plural } from '../../schema/words.ts';

/** One titled text. `title` is ours. `note` and `text` may be a model's or a harness's. */
export interface Passage {
  kind: 'request' | 'reply' | 'tool' | 'result' | 'check' | 'log' | 'gap';
  title: string;
  note?: string;
  text?: string;
  /** A tool call's. It has none when the run ended first, or the trace was cut there. */
  result?: Passage;
}

/** A call to the model, and what the harness did before its next one. */
export type Turn = Passage[];

type CallEvent = Extract<TraceEvent, { type: 'call' }>;
type Waiting = { id: string; passage: Passage }[];

/** What stands in a stored trace for the events that did not fit. */
export const isGap = (event: TraceEvent): boolean => event.type === 'log' && /^\[\d+ events cut\]$/.test(event.kind);

const noteOf = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(', ');

/** Code inside JSON is one long line of escapes, so each argument is laid out as itself. */
function argumentsText(json: string): string {
  try {
    const input: unknown = JSON.parse(json);
    if (typeof input !== 'object' || input === null || Array.isArray(input)) return json;
    return Object.entries(input)
      .map(([name, value]) => {
        const text = typeof value === 'string' ? value : JSON.stringify(value);
        return `${name}:${text.includes('\n') ? '\n' : ' '}${text}`;
      })
      .join('\n');
  } catch {
    return json;
  }
}

/** Gives each result to the call that waits for it, and returns those that no call does. */
function handOut({ results = [] }: CallEvent, waiting: Waiting): Passage[] {
  return results.flatMap(({ id, content, isError }) => {
    const result: Passage = { kind: 'result', title: isError ? 'Error' : 'Result', text: content };
    const call = waiting.find((made) => made.id === id && !made.passage.result);
    if (call) call.passage.result = result;
    return call ? [] : [{ ...result, note: `of ${id}` }];
  });
}

/** Engine 1 keeps each request whole, with all that was said before. */
function newText({ request }: CallEvent, before: CallEvent | undefined): string {
  const said = before && `${before.request}\n\n[assistant]\n${before.reply}\n\n`;
  return said && request.startsWith(said) ? `[as in the call before]\n${request.slice(said.length)}` : request;
}

function otherPassage(event: Exclude<TraceEvent, CallEvent>): Passage {
  if (event.type === 'log')
    return isGap(event)
      ? { kind: 'gap', title: 'Left out', note: plural(Number.parseInt(event.kind.slice(1), 10), 'step') }
      : { kind: 'log', title: 'Log', note: event.kind, text: event.data };
  const title = event.workspace ? "The task's tests, on the workspace" : "The harness's own check";
  return { kind: 'check', title, note: event.outcome, text: event.output };
}

/** A test that a tool ran is already shown as that tool's result. */
function isToolResult({ kind, text = '' }: Passage, turn: Turn): boolean {
  const output = text.trim();
  const holds = (result: string): boolean => result.includes(result.endsWith('[cut]') ? output.slice(0, 64) : output);
  return kind === 'check' && output !== '' && turn.some(({ result }) => holds(result?.text ?? ''));
}

export function conversation(events: readonly TraceEvent[]): Turn[] {
  const calls = events.filter((event) => event.type === 'call');
  const severalChats = new Set(calls.map(({ chat }) => chat)).size > 1;
  // Some servers use the same ids in every turn, so a result answers only the turn before it in its own chat.
  const waiting = new Map<number | undefined, Waiting>();
  const turns: Turn[] = [];
  let numbered = calls.length > 1;
  let count = 0;

  for (const event of events) {
    if (event.type !== 'call') {
      const passage = otherPassage(event);
      const last = turns.at(-1);
      if (passage.kind === 'gap') {
        waiting.clear();
        numbered = false;
      }
      if (last && passage.kind !== 'gap') last.push(passage);
      else turns.push([passage]);
      continue;
    }
    const { chat, role, label, results, reply, inputTokens, outputTokens, stopReason } = event;
    const request = newText(event, calls[count - 1]);
    count++;
    const place = noteOf(numbered && `turn ${count}`, severalChats && chat !== undefined && `chat ${chat}`);
    const unasked = handOut(event, waiting.get(chat) ?? []);
    const made: Waiting = (event.toolCalls ?? []).map((call) => ({
      id: call.id,
      passage: { kind: 'tool', title: 'Tool call', note: call.name, text: argumentsText(call.arguments) },
    }));
    waiting.set(chat, made);
    const asked: Passage = { kind: 'request', title: 'Request', note: noteOf(place, label), text: request };
    const tokens = `${inputTokens} tokens in, ${outputTokens} out`;
    turns.push([
      ...unasked,
      ...(results && !request ? [] : [asked]),
      { kind: 'reply', title: 'Reply', note: noteOf(place, role && `role ${role}`, tokens, stopReason), text: reply },
      ...made.map(({ passage }) => passage),
    ]);
  }
  return turns.map((turn) => turn.filter((passage) => !isToolResult(passage, turn)));
}

/** A solution's files, less those that the workspace's diff or a text task's answer already shows. */
export const filesShown = ({
  files = [],
  diff = '',
  answer,
}: Partial<Pick<RunTrace, 'files' | 'diff' | 'answer'>> = {}): SourceFile[] =>
  answer === undefined ? files.filter(({ path }) => !diff.includes(`\n+++ b/${path}\n`)) : [];

export const headingOf = ({ title, note }: Pick<Passage, 'title' | 'note'>): string =>
  note ? `${title}: ${note.replace(/\s+/g, ' ')}` : title;
