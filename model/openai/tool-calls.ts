// Joins the fragments of a stream's tool calls.
import { z } from 'zod';
import type { ToolCall } from '../../schema/tape.ts';
import { JsonObject, jsonIn, repeats } from '../history.ts';

const Arguments = z.union([z.string(), JsonObject.transform((given) => JSON.stringify(given))]);

export const Fragment = z.object({
  index: z.int().nullish(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: Arguments.nullish() }).nullish(),
  extra_content: JsonObject.nullish(),
});
export type Fragment = z.infer<typeof Fragment>;

interface Joined extends ToolCall {
  index: number | undefined;
  extra?: Pick<Fragment, 'extra_content'>;
}

/** Fragments join by index. Some servers give none, or one index to all, and then a name tells where a call starts. */
function startsAnother(open: Joined, { index, id, function: called }: Fragment): boolean {
  if (!called?.name || !open.name) return false;
  if (id ? open.id !== '' && id !== open.id : typeof index !== 'number') return true;
  return Boolean(called.arguments) && jsonIn(open.arguments) !== undefined;
}

/** A second call with the same arguments has an id or an index of its own, or else neither. */
function comesAgain(open: Joined, { index, id, function: called }: Fragment): boolean {
  const same = (id ? id === open.id : typeof index === 'number') && (!called?.name || called.name === open.name);
  return same && repeats(open.arguments, called?.arguments ?? '');
}

export class ToolCalls {
  readonly #calls: Joined[] = [];

  /** Says whether the fragment was new. */
  add(fragment: Fragment): boolean {
    const { id, function: called, extra_content } = fragment;
    const index = fragment.index ?? undefined;
    let call = this.#calls.findLast((open) => (index === undefined ? !id || open.id === id : open.index === index));
    if (call && comesAgain(call, fragment)) return false;
    if (!call || startsAnother(call, fragment)) {
      call = { index, id: '', name: '', arguments: '' };
      this.#calls.push(call);
    }
    call.id ||= id ?? '';
    call.name ||= called?.name ?? '';
    call.arguments += called?.arguments ?? '';
    if (extra_content) call.extra = { extra_content };
    return true;
  }

  get calls(): ToolCall[] {
    return this.#calls.map((call) => ({ id: call.id, name: call.name, arguments: call.arguments }));
  }

  /** What must go back with each call, if any has something. */
  get extras(): object[] | undefined {
    return this.#calls.some(({ extra }) => extra) ? this.#calls.map(({ extra = {} }) => extra) : undefined;
  }
}
