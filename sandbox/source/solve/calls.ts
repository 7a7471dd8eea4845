// Gives each model call its slot on the tape, and remembers how far each chat has got.
import { requestId, turnId } from '../../../schema/slots.ts';
import type { ChatMessage, Reply, Slot } from '../../../schema/tape.ts';
import type { Wanted } from '../../api.ts';
import type { HistoryMessage, ModelAsk, TurnAsk } from '../guest/harness/wire.ts';

/** A call that waits for its reply. */
export interface PendingCall {
  wanted: Wanted;
  label: string | undefined;
  /** Its chat's number, if it is a turn of one. */
  chat?: number;
}

interface OpenChat extends Pick<ModelAsk, 'label' | 'role'> {
  last: Reply;
}

export const slotOf = ({ request, run, repeat }: Slot): Slot => ({ request, run, repeat });

export class Calls {
  count = 0;
  readonly #run: number;
  readonly #repeats = new Map<string, number>();
  readonly #chats = new Map<number, OpenChat>();
  readonly #payloads: (string | undefined)[] = [];

  constructor(run: number) {
    this.#run = run;
  }

  #nextSlot(request: string): Slot {
    const repeat = this.#repeats.get(request) ?? 0;
    this.#repeats.set(request, repeat + 1);
    this.count++;
    return { request, run: this.#run, repeat };
  }

  #sent({ said, ...message }: HistoryMessage): ChatMessage {
    const payload = said === undefined ? undefined : this.#payloads[said];
    return message.role === 'assistant' && payload !== undefined ? { ...message, payload, moved: true } : message;
  }

  complete(model: string, { settings, messages, label, role }: ModelAsk): PendingCall {
    const call = { messages: messages.map((message) => this.#sent(message)), ...settings };
    return { wanted: { ...this.#nextSlot(requestId(model, call)), call, role }, label };
  }

  /** A chat's first turn is filed as the same request would be if it were made whole. */
  turn(model: string, { chat, opening, turn }: TurnAsk): PendingCall {
    if (opening) return { ...this.complete(model, { ...opening, messages: [...opening.messages, turn] }), chat };
    const open = this.#chats.get(chat);
    if (!open) throw new Error('The prelude went on with a chat that has had no reply.');
    const { last, label, role } = open;
    return { wanted: { ...this.#nextSlot(turnId(last, turn)), after: slotOf(last), turn, role }, label, chat };
  }

  /** Gives the reply's place among those of the run. */
  answered({ chat, label, wanted }: PendingCall, reply: Reply): number {
    if (chat !== undefined) this.#chats.set(chat, { last: reply, label, role: wanted.role });
    return this.#payloads.push(reply.payload) - 1;
  }
}
