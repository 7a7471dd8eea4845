import { hiddenTexts } from './kinds.ts';
import {
  encodeFragment,
  encodeQuery,
  encodeUser,
  normalPath,
  type Parts,
  PORTS,
  parseHost,
  parsePort,
  parseUrl,
} from './url-parser.ts';
import { follow, URLSearchParams } from './url-search.ts';

function parse(input: unknown, base: unknown): Parts | undefined {
  if (base === undefined) return parseUrl(String(input));
  const parts = parseUrl(String(base));
  return parts && parseUrl(String(input), parts);
}

function invalid(): never {
  throw Object.assign(new TypeError('Invalid URL'), { code: 'ERR_INVALID_URL' });
}

const hostOf = ({ host = '', port }: Parts): string => host + (port && `:${port}`);
const takesUser = ({ host, scheme }: Parts): boolean => Boolean(host) && scheme !== 'file';
const isOpaque = ({ host, path }: Parts): boolean => host === undefined && !path.startsWith('/');

function serialize(parts: Parts): string {
  const { scheme, username, password, host, path, query, fragment } = parts;
  const user = username || password ? `${username}${password && `:${password}`}@` : '';
  const authority = host === undefined ? (path.startsWith('//') ? '/.' : '') : `//${user}${hostOf(parts)}`;
  return `${scheme}:${authority}${path}${query === undefined ? '' : `?${query}`}${fragment === undefined ? '' : `#${fragment}`}`;
}

function setHostname(parts: Parts, text: string): Partial<Parts> {
  const host = isOpaque(parts) ? undefined : parseHost(text, parts.scheme);
  return host === undefined ? {} : { host };
}

function setPort(parts: Parts, text: string): Partial<Parts> {
  const port = takesUser(parts) && /^\d|^$/.test(text) ? parsePort(text.replace(/\D.*/s, ''), parts.scheme) : undefined;
  return port === undefined ? {} : { port };
}

/** How each member is read, and what setting it changes. As the standard has it, a bad value changes nothing. */
const MEMBERS: Record<string, [get: (parts: Parts) => string, set?: (parts: Parts, text: string) => Partial<Parts>]> = {
  href: [serialize, (_, text) => parseUrl(text) ?? invalid()],
  origin: [(parts) => (PORTS.get(parts.scheme) ? `${parts.scheme}://${hostOf(parts)}` : 'null')],
  protocol: [
    ({ scheme }) => `${scheme}:`,
    (parts, text) => {
      const scheme = /^[a-z][a-z\d+.-]*(?=:|$)/.exec(text.toLowerCase())?.[0];
      if (!scheme || PORTS.has(scheme) !== PORTS.has(parts.scheme) || (PORTS.has(scheme) && !parts.host)) return {};
      return { scheme, port: parsePort(parts.port, scheme) ?? '' };
    },
  ],
  username: [({ username }) => username, (parts, text) => (takesUser(parts) ? { username: encodeUser(text) } : {})],
  password: [({ password }) => password, (parts, text) => (takesUser(parts) ? { password: encodeUser(text) } : {})],
  host: [
    hostOf,
    (parts, text) => {
      const [, name = '', port] = /^(\[[^\]]*\]|[^:/?#]*)(?::(\d+))?/.exec(text) ?? [];
      const changed = setHostname(parts, name);
      return changed.host && port ? { ...changed, ...setPort({ ...parts, ...changed }, port) } : changed;
    },
  ],
  hostname: [({ host = '' }) => host, (parts, text) => setHostname(parts, text.replace(/[/?#].*/s, ''))],
  port: [({ port }) => port, setPort],
  pathname: [
    ({ path }) => path,
    (parts, text) => {
      const path = PORTS.has(parts.scheme) ? text.replaceAll('\\', '/') : text;
      return isOpaque(parts) ? {} : { path: normalPath(path.replace(/^\/?/, '/')) };
    },
  ],
  search: [
    ({ query }) => (query ? `?${query}` : ''),
    ({ scheme }, text) => ({ query: text ? encodeQuery(text.replace(/^\?/, ''), scheme) : undefined }),
  ],
  hash: [
    ({ fragment }) => (fragment ? `#${fragment}` : ''),
    (_, text) => ({ fragment: text ? encodeFragment(text.replace(/^#/, '')) : undefined }),
  ],
};

export class URL {
  readonly #parts: Parts;
  readonly #params = new URLSearchParams();
  readonly #setParams = follow(this.#params, (query) => Object.assign(this.#parts, { query: query || undefined }));

  static {
    for (const [name, [read, change]] of Object.entries(MEMBERS)) {
      Object.defineProperty(URL.prototype, name, {
        enumerable: true,
        get(this: URL) {
          return read(this.#parts);
        },
        set(this: URL, value: unknown) {
          Object.assign(this.#parts, change?.(this.#parts, String(value).toWellFormed()));
          this.#setParams(this.#parts.query ?? '');
        },
      });
    }
  }

  constructor(input: unknown, base?: unknown) {
    this.#parts = parse(input, base) ?? invalid();
    hiddenTexts.set(this, () => serialize(this.#parts));
    this.#setParams(this.#parts.query ?? '');
  }

  static canParse(input: unknown, base?: unknown): boolean {
    return parse(input, base) !== undefined;
  }

  static parse(input: unknown, base?: unknown): URL | null {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  get searchParams(): URLSearchParams {
    return this.#params;
  }

  get [Symbol.toStringTag](): string {
    return 'URL';
  }

  toString(): string {
    return serialize(this.#parts);
  }

  toJSON(): string {
    return serialize(this.#parts);
  }
}
