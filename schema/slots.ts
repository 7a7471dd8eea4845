// Apart from the record types, so that the sandbox's runner can use these without loading zod.
import { contentId } from './ids.ts';
import type { ChatMessage, ModelCall, Reply, Slot } from './tape.ts';

export function requestId(model: string, call: ModelCall): string {
  return contentId({ protocol: 'petri/request/1', model, ...call });
}

/** The request id of a chat's later turn. It covers the whole chat, though only the last reply and the new turn are read. */
export function turnId({ request, text, toolCalls, payload }: Reply, turn: ChatMessage): string {
  return contentId({ protocol: 'petri/turn/1', previous: request, reply: { text, toolCalls, payload }, turn });
}

export const slotKey = ({ request, run, repeat }: Slot): string => `${request}/${run}/${repeat}`;
