// A trial's requests as conversations, whatever their protocol. Each request repeats an earlier one and adds a turn,
// and both the transcript and the cap need to know which part is new.
import { isDeepStrictEqual } from 'node:util';
import type { ChatMessage, ModelCall, ToolCall } from '../../schema/tape.ts';
import type { TraceEvent } from '../../schema/trace.ts';
import { type Json, objectIn, objectsIn, stringIn } from './json.ts';

export type CallEvent = Extract<TraceEvent, { type: 'call' }>;
export type Conversation = Pick<ModelCall, 'system' | 'messages' | 'tools'>;

const jsonText = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

function partText(part: Json): string {
  const type = stringIn(part.type);
  if (/image|screenshot/.test(type)) return '[image]';
  if (/file|document/.test(type)) return '[file]';
  return stringIn(part.text ?? part.refusal) || stringIn(part.stdout) + stringIn(part.stderr);
}

const joined = (texts: string[], between = '\n'): string => texts.filter(Boolean).join(between).toWellFormed();
const textOf = (content: unknown): string =>
  joined(typeof content === 'string' ? [content] : objectsIn(content).map(partText));

/** A tool call in any protocol's form. */
export function callIn(made: Json): ToolCall {
  const called = objectIn(made.function ?? made.custom ?? made);
  return {
    id: textOf(made.call_id ?? made.id),
    name: textOf(called.name ?? made.type),
    arguments: textOf(jsonText(called.arguments ?? called.input ?? called.action ?? called.operation)),
  };
}

function turnIn(item: Json): ChatMessage {
  const type = stringIn(item.type);
  const result = (id: unknown, content: unknown, isError?: unknown) => ({
    id: textOf(id),
    content: textOf(content),
    ...(isError === true && { isError: true as const }),
  });
  if (type.endsWith('_call')) return { role: 'assistant', content: '', toolCalls: [callIn(item)] };
  if (type.endsWith('_output')) return { role: 'user', content: '', toolResults: [result(item.call_id, item.output)] };
  if (item.role === 'tool')
    return { role: 'user', content: '', toolResults: [result(item.tool_call_id, item.content)] };
  if (type === 'reasoning') return { role: 'assistant', content: '' };
  const content = textOf(item.content);
  const parts = (kind: string): Json[] => objectsIn(item.content).filter((part) => part.type === kind);
  if (item.role === 'assistant')
    return { role: 'assistant', content, toolCalls: [...objectsIn(item.tool_calls), ...parts('tool_use')].map(callIn) };
  const toolResults = parts('tool_result').map((part) => result(part.tool_use_id, part.content, part.is_error));
  return { role: 'user', content, toolResults };
}

/** Items of one role that follow each other are one turn. */
function turnsIn(items: Json[]): ChatMessage[] {
  const runs: ChatMessage[][] = [];
  for (const turn of items.map(turnIn)) {
    if (runs.at(-1)?.[0]?.role === turn.role) runs.at(-1)?.push(turn);
    else runs.push([turn]);
  }
  return runs.map((run) => {
    const content = joined(run.map((turn) => turn.content));
    const toolCalls = run.flatMap((turn) => (turn.role === 'assistant' && turn.toolCalls) || []);
    const toolResults = run.flatMap((turn) => (turn.role === 'user' && turn.toolResults) || []);
    return run[0]?.role === 'assistant'
      ? { role: 'assistant', content, ...(toolCalls.length > 0 && { toolCalls }) }
      : { role: 'user', content, ...(toolResults.length > 0 && { toolResults }) };
  });
}

/** The text of a request, without its images and reasoning. Its tools are only measured, and so stand as one. */
export function conversationIn(body: Json): Conversation {
  const given = body.messages ?? body.input;
  const items = typeof given === 'string' ? [{ content: given }] : objectsIn(given);
  const opening = items.findIndex((item: Json) => item.role !== 'system' && item.role !== 'developer');
  const leading = items.slice(0, Math.max(opening, 0));
  const offered = [body.tools, body.functions, ...items.map((item: Json) => item.tools)].flatMap(objectsIn);
  return {
    system: joined([body.system, body.instructions, ...leading.map(({ content }) => content)].map(textOf)),
    messages: turnsIn(items.slice(leading.length)),
    tools: offered.length > 0 ? [{ name: '', description: '', inputSchema: JSON.stringify(offered) }] : undefined,
  };
}

/** A conversation's latest request that had a reply. */
interface Latest extends Conversation {
  model: string;
  /** As `Turn.size`. */
  size: number;
  /** What its input and its reply came to. */
  tokens: number;
}

/** Where one request stands in its trial. */
export interface Turn {
  /** Its earlier turns are the very objects of the request that it follows. */
  conversation: Conversation;
  /** The most input tokens that it can have. */
  mostInput: number;
  /** What the transcript shows of it. */
  shown: Pick<CallEvent, 'chat' | 'request' | 'results'>;
  /** Tells its conversation what the server counted. */
  counted(tokens: number): void;
}

/** A provider frames turns and explains tools in words of its own, and bills them. */
const FRAMING_TOKENS = 1000;

function sharedTurns(a: readonly ChatMessage[], b: readonly ChatMessage[]): number {
  const other = a.findIndex((turn, i) => !isDeepStrictEqual(turn, b[i]));
  return other < 0 ? a.length : other;
}

function wholeText({ system, messages }: Conversation): string {
  const turns = messages.map((turn) => {
    const parts =
      turn.role === 'user'
        ? turn.toolResults?.map(({ id, content }) => `[result of ${id}]\n${content}`)
        : turn.toolCalls?.map((call) => `[call ${call.id}] ${call.name} ${call.arguments}`);
    return joined([`[${turn.role}]`, turn.content, ...(parts ?? [])]);
  });
  return joined([system ? `[system]\n${system}` : '', ...turns], '\n\n');
}

/** A request that only adds to one that was counted has at most that count, and a token for each new byte. */
function mostAfter(latest: Latest, { system = '', messages, tools }: Conversation, size: number): number {
  const offered = tools?.[0]?.inputSchema;
  // A deferred tool is counted only from the turn that loads it.
  if (offered !== latest.tools?.[0]?.inputSchema || offered?.includes('"defer_loading":true')) return size;
  const fresh = Buffer.byteLength(JSON.stringify(messages.slice(latest.messages.length)));
  const changed = system === latest.system ? 0 : Buffer.byteLength(system);
  return Math.min(size, latest.tokens + changed + Math.max(fresh, size - latest.size));
}

export class Chats {
  /** By their numbers, less one. A conversation that has had no reply has only its number. */
  readonly #latest: (Latest | undefined)[] = [];

  /** `size` is the most tokens that the request could have, going by its bytes and images alone. */
  place(model: string, asked: Conversation, size: number): Turn {
    const goesOn = asked.messages.some(({ role }) => role === 'assistant');
    // An agent may rewrite its earlier turns, so the conversation that shares the most of them is taken.
    const [found] = this.#latest
      .flatMap((latest, at) => (latest && goesOn ? { latest, at } : []))
      .map(({ latest, at }) => ({ latest, at, shared: sharedTurns(latest.messages, asked.messages) }))
      .filter(({ shared }) => shared > 0)
      .map((one) => ({ ...one, rank: 2 * one.shared + Number(one.latest.system === asked.system) }))
      .sort((a, b) => b.rank - a.rank || b.at - a.at);
    const at = found?.at ?? this.#latest.push(undefined) - 1;
    const messages = asked.messages.map((turn, i) => (found && i < found.shared && found.latest.messages[i]) || turn);
    const conversation = { ...asked, messages };
    const onlyAdds = found?.latest.model === model && found.shared === found.latest.messages.length;
    const last = messages.findLast((turn) => turn.role === 'user');
    return {
      conversation,
      mostInput: FRAMING_TOKENS + (onlyAdds ? mostAfter(found.latest, conversation, size) : size),
      shown: {
        chat: at + 1,
        request: found ? (last?.content ?? '') : wholeText(conversation),
        ...(found && last?.toolResults && { results: last.toolResults }),
      },
      counted: (tokens) => {
        this.#latest[at] = { ...conversation, model, size, tokens };
      },
    };
  }
}
