import { bufferFrom } from './buffer.ts';
import { hiddenTexts } from './kinds.ts';

type Pair = [name: string, value: string];

const text = (value: unknown): string => String(value).toWellFormed();

/** Turns each `%XX` into its byte, and leaves a stray `%` as it is. */
export const percentDecode = (encoded: string): string =>
  encoded.replace(/(?:%[\da-f]{2})+/gi, (run) => bufferFrom(run.replaceAll('%', ''), 'hex').toString());

/** Encodes the characters in `set`, and everything outside printable ASCII. */
export const percentEncode = (plain: string, set: string): string =>
  plain.replace(/[^\w.*-]/gu, (char) => {
    if (char > '~') return encodeURIComponent(char);
    return char < ' ' || set.includes(char)
      ? `%${(char.charCodeAt(0) + 256).toString(16).slice(1).toUpperCase()}`
      : char;
  });

const formEncode = (plain: string): string =>
  percentEncode(plain, '!"#$%&\'()+,/:;<=>?@[\\]^`{|}~').replaceAll(' ', '+');

function parse(query: string): Pair[] {
  const fields = query.replaceAll('+', ' ').split('&').filter(Boolean);
  return fields.map((field) => {
    const [name = '', ...value] = field.split('=');
    return [percentDecode(name), percentDecode(value.join('='))];
  });
}

/** Ties the parameters to a URL's query, and gives the function by which the URL replaces them. */
export let follow: (params: URLSearchParams, changed: (query: string) => void) => (query: string) => void;

const serialize = (pairs: Pair[]): string => pairs.map((pair) => pair.map(formEncode).join('=')).join('&');

export class URLSearchParams {
  #pairs: Pair[];
  #changed: ((query: string) => void) | undefined;

  static {
    follow = (params, changed) => {
      params.#changed = changed;
      return (query) => {
        params.#pairs = parse(query);
      };
    };
  }

  constructor(init: unknown = '') {
    hiddenTexts.set(this, () => serialize(this.#pairs));
    if (typeof init !== 'object' || init === null) this.#pairs = parse(text(init).replace(/^\?/, ''));
    else {
      const entries: Iterable<unknown>[] = Symbol.iterator in init ? Array.from(Object(init)) : Object.entries(init);
      this.#pairs = entries.map(([...pair]) => {
        if (pair.length !== 2) throw new TypeError('Each query pair must be a name and a value.');
        return [text(pair[0]), text(pair[1])];
      });
    }
  }

  #update(pairs: Pair[]): void {
    this.#pairs = pairs;
    this.#changed?.(serialize(pairs));
  }

  #matching(name: unknown, value?: unknown): Pair[] {
    return this.#pairs.filter((pair) => pair[0] === text(name) && (value === undefined || pair[1] === text(value)));
  }

  get size(): number {
    return this.#pairs.length;
  }

  get(name: unknown): string | null {
    return this.#matching(name)[0]?.[1] ?? null;
  }

  getAll(name: unknown): string[] {
    return this.#matching(name).map((pair) => pair[1]);
  }

  has(name: unknown, value?: unknown): boolean {
    return this.#matching(name, value).length > 0;
  }

  append(name: unknown, value: unknown): void {
    this.#update([...this.#pairs, [text(name), text(value)]]);
  }

  set(name: unknown, value: unknown): void {
    const [first, ...others] = this.#matching(name);
    if (first) first[1] = text(value);
    else this.#pairs.push([text(name), text(value)]);
    this.#update(this.#pairs.filter((pair) => !others.includes(pair)));
  }

  delete(name: unknown, value?: unknown): void {
    const gone = this.#matching(name, value);
    this.#update(this.#pairs.filter((pair) => !gone.includes(pair)));
  }

  sort(): void {
    this.#update(this.#pairs.toSorted(([a], [b]) => (a < b ? -1 : Number(a > b))));
  }

  forEach(visit: (value: string, name: string, params: this) => void, self?: unknown): void {
    for (const [name, value] of this.#pairs) visit.call(self, value, name, this);
  }

  keys(): Iterator<string> {
    return this.#pairs.map((pair) => pair[0]).values();
  }

  values(): Iterator<string> {
    return this.#pairs.map((pair) => pair[1]).values();
  }

  entries(): Iterator<string[]> {
    return this.#pairs.map((pair) => [...pair]).values();
  }

  [Symbol.iterator](): Iterator<string[]> {
    return this.entries();
  }

  get [Symbol.toStringTag](): string {
    return 'URLSearchParams';
  }

  toString(): string {
    return serialize(this.#pairs);
  }
}
