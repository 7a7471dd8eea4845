// The URL standard's parser, for hosts in ASCII.
import { percentDecode, percentEncode } from './url-search.ts';

export interface Parts {
  scheme: string;
  username: string;
  password: string;
  host: string | undefined;
  port: string;
  /** It starts with a slash unless it is opaque, as in `mailto:a@b`. */
  path: string;
  query: string | undefined;
  fragment: string | undefined;
}

export const PORTS = new Map(Object.entries({ http: '80', https: '443', ws: '80', wss: '443', ftp: '21', file: '' }));

const PATH_SET = ' "#<>?^`{}';
export const encodeUser = (text: string): string => percentEncode(text, `${PATH_SET}/:;=@[\\]|`);
export const encodeQuery = (text: string, scheme: string): string =>
  percentEncode(text, PORTS.has(scheme) ? ' "#<>\'' : ' "#<>');
export const encodeFragment = (text: string): string => percentEncode(text, ' "<>`');

function ipv4(host: string): string | undefined {
  const radixOf = (part: string): number => (part.startsWith('0x') ? 16 : part.startsWith('0') ? 8 : 10);
  const parts = host.replace(/\.$/, '').split('.');
  if (parts.length > 4 || !parts.every((part) => /^(0x[\da-f]*|0[0-7]*|[1-9]\d*)$/.test(part))) return undefined;
  const numbers = parts.map((part) => Number.parseInt(part.replace('0x', '0'), radixOf(part)));
  const last = numbers.pop() ?? 0;
  if (numbers.some((it) => it > 255) || last >= 256 ** (4 - numbers.length)) return undefined;
  return [0, 1, 2, 3].map((i) => numbers[i] ?? (last >>> (24 - 8 * i)) & 255).join('.');
}

function ipv6(address: string): string | undefined {
  if (address.includes('.')) throw new RangeError('The engine cannot parse an IPv6 address that holds an IPv4 one.');
  const [head = [], tail, more] = address.split('::').map((half) => (half ? half.split(':') : []));
  const missing = 8 - head.length - (tail?.length ?? 0);
  if (more || (tail ? missing < 1 : missing !== 0)) return undefined;
  const groups = [...head, ...Array<string>(missing).fill('0'), ...(tail ?? [])];
  if (!groups.every((group) => /^[\da-f]{1,4}$/i.test(group))) return undefined;
  const full = groups.map((group) => Number.parseInt(group, 16).toString(16)).join(':');
  const [zeros] = (full.match(/\b0(:0)+\b/g) ?? []).toSorted((a, b) => b.length - a.length);
  return `[${zeros ? full.replace(new RegExp(`(^|:)${zeros}(:|$)`), '::') : full}]`;
}

export function parseHost(text: string, scheme: string): string | undefined {
  if (/^\[.*\]$/.test(text)) return ipv6(text.slice(1, -1));
  if (!PORTS.has(scheme)) return /[\0 #/:<>?@[\\\]^|]/.test(text) ? undefined : percentEncode(text, '');
  const host = percentDecode(text).toLowerCase();
  if (/[\0- #%/:<>?@[\\\]^|\x7f\ufffd]/.test(host) || (host === '' && scheme !== 'file')) return undefined;
  if (/[^!-~]/.test(host)) throw new RangeError('The engine cannot parse a host name that is not in ASCII.');
  if (scheme === 'file' && host === 'localhost') return '';
  return /(^|\.)(\d+|0x[\da-f]*)\.?$/.test(host) ? ipv4(host) : host;
}

export function parsePort(digits: string, scheme: string): string | undefined {
  if (!/^\d*$/.test(digits) || Number(digits) > 65_535) return undefined;
  return digits === '' || String(Number(digits)) === PORTS.get(scheme) ? '' : String(Number(digits));
}

/** Takes a path that starts with a slash, and removes its `.` and `..` segments. */
export function normalPath(path: string): string {
  const segments: string[] = [];
  const given = path.split('/').slice(1);
  for (const [i, segment] of given.entries()) {
    const dots = segment.replace(/%2e/gi, '.');
    if (dots === '..') segments.pop();
    if (dots !== '.' && dots !== '..') segments.push(percentEncode(segment, PATH_SET));
    else if (i === given.length - 1) segments.push('');
  }
  return segments.map((segment) => `/${segment}`).join('');
}

type Authority = Pick<Parts, 'username' | 'password' | 'host' | 'port'>;
const NO_AUTHORITY: Authority = { username: '', password: '', host: undefined, port: '' };

function parseAuthority(text: string, scheme: string): Authority | undefined {
  const [, user, name = '', digits] = /^(?:(.*)@)?(\[[^\]]*\]|[^:]*)(?::(.*))?$/s.exec(text) ?? [];
  const [username = '', ...password] = (user ?? '').split(':');
  const host = parseHost(name, scheme);
  const port = parsePort(digits ?? '', scheme);
  const hasMore = user !== undefined || digits !== undefined;
  if (host === undefined || port === undefined || (hasMore && (host === '' || scheme === 'file'))) return undefined;
  return { username: encodeUser(username), password: encodeUser(password.join(':')), host, port };
}

export function parseUrl(input: string, given?: Parts): Parts | undefined {
  const trimmed = input.toWellFormed().replace(/^[\0- ]+|[\0- ]+$|[\t\n\r]/g, '');
  const [, named, body = '', search, hash] =
    /^(?:([a-z][a-z\d+.-]*):)?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is.exec(trimmed) ?? [];
  const scheme = named?.toLowerCase() ?? given?.scheme;
  if (scheme === undefined) return undefined;
  const special = PORTS.has(scheme);
  const base = !named || (special && scheme === given?.scheme) ? given : undefined;
  const rest = special ? body.replaceAll('\\', '/') : body;
  const query = search === undefined ? undefined : encodeQuery(search, scheme);
  const tail = { scheme, query, fragment: hash === undefined ? undefined : encodeFragment(hash) };

  if (base && base.host === undefined && !base.path.startsWith('/'))
    return trimmed.startsWith('#') ? { ...base, fragment: tail.fragment } : undefined;
  const needsHost = special && scheme !== 'file';
  if (rest.startsWith('//') || (needsHost && !base)) {
    const [, text = '', path = ''] = (needsHost ? /^\/*([^/]*)(.*)$/s : /^\/\/([^/]*)(.*)$/s).exec(rest) ?? [];
    const authority = parseAuthority(text, scheme);
    return authority && { ...authority, ...tail, path: normalPath(path || (special ? '/' : '')) };
  }
  if (base && rest === '') return { ...base, ...tail, query: query ?? base.query };
  const authority = base ?? { ...NO_AUTHORITY, host: special ? '' : undefined };
  if (rest.startsWith('/')) return { ...authority, ...tail, path: normalPath(rest) };
  if (!base && !special) return { ...authority, ...tail, path: percentEncode(rest, '').replace(/ $/, '%20') };
  return { ...authority, ...tail, path: normalPath(`${base?.path.replace(/\/[^/]*$/, '') ?? ''}/${rest}`) };
}
