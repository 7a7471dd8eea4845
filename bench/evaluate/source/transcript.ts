// What one task's runs have asked of the models, and the replies that have been found.
import type { MissingReply, Wanted } from '../../../sandbox/api.ts';
import { charge, modelFor } from '../../../schema/derived.ts';
import type { Models } from '../../../schema/settings.ts';
import { slotKey } from '../../../schema/slots.ts';
import type { ChatMessage, Reply, Slot } from '../../../schema/tape.ts';
import { sum } from '../../../stats/statistics.ts';
import type { Usage } from '../../trial.ts';

export class Transcript {
  /** Requests that follow one another share their messages, so this grows with the turns and not with their square. */
  readonly #requests = new Map<string, Pick<MissingReply, 'call' | 'role'>>();
  readonly #replies = new Map<string, Map<string, Reply>>();

  /** The whole request, of which only the new turn may have crossed the wall. */
  asked(wanted: Wanted): MissingReply {
    const { request, run, repeat, role } = wanted;
    const known = this.#requests.get(request) ?? {
      call: 'call' in wanted ? wanted.call : this.#continued(wanted.after, wanted.turn),
      ...(role !== undefined && { role }),
    };
    this.#requests.set(request, known);
    return { request, run, repeat, ...known };
  }

  #continued(after: Slot, turn: ChatMessage): MissingReply['call'] {
    const before = this.#requests.get(after.request)?.call;
    const reply = this.reply(after);
    if (!before || !reply) throw new Error('The sandbox went on from a reply that it was never given.');
    const { text: content, toolCalls, payload } = reply;
    const said: ChatMessage = {
      role: 'assistant',
      content,
      ...(toolCalls && { toolCalls }),
      ...(payload && { payload }),
    };
    return { ...before, messages: [...before.messages, said, turn] };
  }

  /** The first reply to a slot stands. One to a request that nobody has made is of no use. */
  add(reply: Reply): void {
    if (!this.#requests.has(reply.request) || this.reply(reply)) return;
    const slots = this.#replies.get(reply.request) ?? new Map<string, Reply>();
    this.#replies.set(reply.request, slots.set(slotKey(reply), reply));
  }

  reply(slot: Slot): Reply | undefined {
    return this.#replies.get(slot.request)?.get(slotKey(slot));
  }

  /** In every run and repeat. */
  repliesTo(requests: Iterable<string> = this.#replies.keys()): Reply[] {
    return [...requests].flatMap((request) => [...(this.#replies.get(request)?.values() ?? [])]);
  }

  /** What the replies in these slots used, as a provider bills it. Without prices there is no cost. */
  usage(used: readonly Slot[], models: Models): Usage {
    const taken = used.flatMap((slot) => this.reply(slot) ?? []);
    const costOf = (reply: Reply): number => {
      const model = modelFor(models, this.#requests.get(reply.request)?.role);
      return charge(reply, models.prices?.find((price) => price.model === model) ?? { input: 0, output: 0 });
    };
    return {
      inputTokens: sum(taken.map((reply) => reply.inputTokens)),
      outputTokens: sum(taken.map((reply) => reply.outputTokens)),
      ...(models.prices && { cost: Math.min(sum(taken.map(costOf)), Number.MAX_SAFE_INTEGER) }),
    };
  }
}
