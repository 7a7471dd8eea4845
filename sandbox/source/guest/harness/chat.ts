import type { Chat, ChatOptions, Turn } from '../../../../harness/contract.ts';
import { ask } from './ask.ts';
import { fieldsOf, listOf, onlyFields, optional, refuse } from './readers.ts';
import { readSettings, SETTINGS } from './shapes.ts';
import { historyTurn, parsedCalls, requireAnswers, shownTurn, tools, userTurn } from './turns.ts';
import type { HistoryMessage, ModelAnswer, ModelAsk, TurnAsk } from './wire.ts';

let opened = 0;

function readOpening(options: unknown): ModelAsk {
  const field = fieldsOf(options, 'options');
  onlyFields(options, 'A chat', ['tools', 'history', ...SETTINGS]);
  const { settings, ...rest } = readSettings(options, 'options');
  const messages = field('history', optional(listOf(historyTurn))) ?? [];
  if (messages[0]?.role === 'assistant') refuse('options.history[0].role', 'user', 'assistant');
  for (const [i, message] of messages.entries()) requireAnswers(messages[i - 1], message, `options.history[${i}]`);
  return { ...rest, settings: { ...settings, tools: field('tools', tools) }, messages };
}

/** A turn that is refused leaves the chat as it was, so the harness can send a shorter one. */
export function openChat(options: ChatOptions = {}): Chat {
  let opening: ModelAsk | undefined = readOpening(options);
  let last: HistoryMessage | undefined = opening.messages.at(-1);
  let sending = false;
  const turns: Turn[] = opening.messages.map(shownTurn);
  const chat = ++opened;

  return {
    get turns() {
      return [...turns];
    },
    async send(given) {
      if (sending) throw new TypeError('A chat takes one turn at a time. Wait for its reply, or open another chat.');
      const turn = userTurn(given, 'The turn');
      requireAnswers(last, turn, 'The turn');
      sending = true;
      try {
        const { said, toolCalls, ...reply } = await ask<ModelAnswer>('turn', (): TurnAsk => ({ chat, opening, turn }));
        opening = undefined;
        last = { role: 'assistant', content: reply.text, toolCalls, said };
        turns.push(shownTurn(turn), shownTurn(last));
        return { ...reply, toolCalls: parsedCalls(toolCalls) };
      } finally {
        sending = false;
      }
    },
  };
}
