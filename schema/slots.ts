// Apart from the record types, so that the sandbox's runner can use these without loading zod.
import { contentId } from './ids.ts';
import type { ModelCall, Slot } from './tape.ts';

export function requestId(model: string, call: ModelCall): string {
  return contentId({ protocol: 'petri/request/1', model, ...call });
}

export const slotKey = ({ request, run, repeat }: Slot): string => `${request}/${run}/${repeat}`;
