// What OpenAI would have stored of one trial. The proxy asks it to store nothing, and so must answer references itself.
import { Refusal } from './http.ts';
import { type Json, objectIn, objectsIn, stringIn } from './json.ts';

/** A response, with the input that it added to the one before it. */
interface Link {
  previous: Link | undefined;
  items: Json[];
}

function missing(what: string, id: unknown): never {
  throw new Refusal(`${what} with id ${JSON.stringify(id)} not found. The proxy knows only this trial's.`, 404);
}

export class StoredResponses {
  readonly #items = new Map<unknown, Json>();
  readonly #responses = new Map<unknown, Link>();

  /** Writes a request's whole input into its body. Gives the function that hears the events of its response. */
  resolve(body: Json): (event: Json) => void {
    const { input, previous_response_id: id } = body;
    const previous = id ? (this.#responses.get(id) ?? missing('Previous response', id)) : undefined;
    const given = typeof input === 'string' ? [{ role: 'user', content: input }] : objectsIn(input);
    const own = given.map((item) => this.#whole(item));
    const parts = [own];
    for (let link = previous; link; link = link.previous) parts.unshift(link.items);
    body.input = parts.flat();
    delete body.previous_response_id;

    // A client that stores nothing sends all again each time, and that is not held for every call.
    const remembered = body.store === false ? undefined : own;
    let done: Json[] = [];
    return (event) => {
      if (event.type === 'response.created') done = [];
      if (event.type === 'response.output_item.done') done.push(objectIn(event.item));
      const response = objectIn(event.response ?? event);
      if (response.status !== 'completed' && response.status !== 'incomplete') return;
      const listed = objectsIn(response.output);
      // The server gives a reasoning item fields that it refuses as input.
      const output = (listed.length > done.length ? listed : done).map((item) =>
        item.type === 'reasoning' ? { ...item, status: undefined, content: item.content ?? undefined } : item,
      );
      for (const item of output) if (item.id) this.#items.set(item.id, item);
      if (remembered) this.#responses.set(response.id, { previous, items: [...remembered, ...output] });
    };
  }

  #whole(item: Json): Json {
    const isReference = item.type === 'item_reference' || (!item.type && !item.role && stringIn(item.id) !== '');
    if (isReference) return this.#items.get(item.id) ?? missing('Item', item.id);
    return (item.type === 'reasoning' && !item.encrypted_content && this.#items.get(item.id)) || item;
  }
}
