import { byteLength } from '../../../schema/bytes.ts';
import type { ChatMessage, Reply } from '../../../schema/tape.ts';
import { cutText } from '../../../schema/text.ts';
import type { TraceEvent } from '../../../schema/trace.ts';
import { ENGINE_LIMITS } from '../limits.ts';
import type { PendingCall } from './calls.ts';

const TEXT_BYTES = 8192;
const NAME_BYTES = 128;
const SHOWN_TOOL_CALLS = 32;
/** A shorter start that two calls share is shown again. */
const SHARED_CHARS = 256;

const cut = (text: string, max: number): string => cutText(text.slice(0, max + 1), max);

/** A turn's tool calls, or its results, share the room of one text. */
function shared<T>(items: T[] | undefined, fit: (item: T, max: number) => T): T[] | undefined {
  return items?.slice(0, SHOWN_TOOL_CALLS).map((item, _, shown) => fit(item, Math.floor(TEXT_BYTES / shown.length)));
}

function messageText(message: ChatMessage): string {
  const parts =
    message.role === 'user'
      ? message.toolResults?.map(({ id, content }) => `[result of ${id}]\n${content}`)
      : message.toolCalls?.map((call) => `[call ${call.id}] ${call.name} ${call.arguments}`);
  return [`[${message.role}]`, ...(message.content || !parts ? [message.content] : []), ...(parts ?? [])].join('\n');
}

/** A harness that sends its whole transcript each time would otherwise show the same start in every call. */
function newPart(text: string, before: string): string {
  let same = 0;
  while (same < text.length && text[same] === before[same]) same++;
  const start = same === text.length || same === before.length ? same : text.lastIndexOf('\n', same) + 1;
  return start < SHARED_CHARS ? text : `[as in the call before]\n${text.slice(start).trimStart()}`.trimEnd();
}

/** The trace of one run. Each event is bounded, and the budget bounds their number. */
export class Events {
  readonly #kept: TraceEvent[] = [];
  #logBytes = 0;
  #logsCut = false;
  #lastExchange = '';

  #request({ wanted }: PendingCall, reply: Reply): string {
    const said = messageText({ role: 'assistant', content: reply.text, toolCalls: reply.toolCalls });
    if ('turn' in wanted) {
      this.#lastExchange += `\n\n${messageText(wanted.turn)}\n\n${said}`;
      return wanted.turn.content;
    }
    const { system, messages } = wanted.call;
    const text = [...(system === undefined ? [] : [`[system]\n${system}`]), ...messages.map(messageText)].join('\n\n');
    const fresh = newPart(text, this.#lastExchange);
    this.#lastExchange = `${text}\n\n${said}`;
    return fresh;
  }

  call(call: PendingCall, reply: Reply): void {
    const { label, chat, wanted } = call;
    const results = 'turn' in wanted ? wanted.turn.toolResults : undefined;
    this.add({
      type: 'call',
      label: label === undefined ? undefined : cut(label, NAME_BYTES),
      chat,
      role: wanted.role,
      request: cut(this.#request(call, reply), TEXT_BYTES),
      results: shared(results, (result, max) => ({
        ...result,
        id: cut(result.id, NAME_BYTES),
        content: cut(result.content, max),
      })),
      reply: cut(reply.tooLong ?? reply.text, TEXT_BYTES),
      toolCalls: shared(reply.toolCalls, (made, max) => ({
        id: cut(made.id, NAME_BYTES),
        name: cut(made.name, NAME_BYTES),
        arguments: cut(made.arguments, max),
      })),
      stopReason: reply.stopReason,
      inputTokens: reply.inputTokens,
      outputTokens: reply.outputTokens,
    });
  }

  /** Says whether there is room for more logs. */
  log(kind: string, data: string | undefined): boolean {
    if (this.#logBytes > ENGINE_LIMITS.logBytes) {
      if (!this.#logsCut) this.add({ type: 'log', kind: 'cut', data: '"Later logs were left out."' });
      this.#logsCut = true;
      return false;
    }
    // `data` has to stay JSON, so a long value becomes a string that holds its start.
    const fitted =
      data !== undefined && data.length > TEXT_BYTES / 4 ? JSON.stringify(cut(data, TEXT_BYTES / 4)) : data;
    const event: TraceEvent = { type: 'log', kind: cut(kind, NAME_BYTES), data: fitted };
    this.#logBytes += byteLength(JSON.stringify(event));
    this.add(event);
    return true;
  }

  add(event: TraceEvent): void {
    this.#kept.push(event);
  }

  /** The events since the last time. */
  take(): TraceEvent[] {
    return this.#kept.splice(0);
  }
}
