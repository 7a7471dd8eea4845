import {
  bytesOf,
  entriesOf,
  hiddenTextOf,
  is,
  isObject,
  type Kind,
  kindOf,
  membersOf,
  ownKeys,
  timeOf,
  unbox,
} from './kinds.ts';

const MAX_DEPTH = 6;
const MAX_ITEMS = 100;
/** Characters. Past this, what is left of a value is counted and not shown. */
const ROOM = 1000;

interface Walk {
  path: object[];
  room: number;
}

function quote(text: string): string {
  const shown = JSON.stringify(text.slice(0, ROOM));
  const rest = text.length > ROOM ? `... ${text.length - ROOM} more characters` : '';
  return (text.includes("'") ? shown : `'${shown.slice(1, -1).replaceAll('\\"', '"')}'`) + rest;
}

function showPrimitive(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return value.name ? `[Function: ${String(value.name)}]` : '[Function (anonymous)]';
  return Object.is(value, -0) ? '-0' : String(value);
}

function list(count: number, walk: Walk, item: (index: number) => string): string[] {
  const items: string[] = [];
  while (items.length < count && items.length < MAX_ITEMS && walk.room > 0) items.push(item(items.length));
  return items.length < count ? [...items, `... ${count - items.length} more`] : items;
}

function showProperty(owner: object, key: string | symbol, walk: Walk): string {
  const { value, get, set } = Object.getOwnPropertyDescriptor(owner, key) ?? {};
  const name = typeof key === 'symbol' ? `[${String(key)}]` : /^[A-Za-z_$][\w$]*$/.test(key) ? key : quote(key);
  walk.room -= name.length;
  return `${name}: ${get ? '[Getter]' : set ? '[Setter]' : show(value, walk)}`;
}

/** What stands before an object's braces, and what stands in them before its properties. */
function contents(value: object, kind: Kind, name: string, walk: Walk): [label: string, items?: string[]] {
  if (is(value, kind, 'Date'))
    return [Number.isNaN(timeOf(value)) ? 'Invalid Date' : new Date(timeOf(value)).toISOString()];
  if (is(value, kind, 'RegExp')) return [RegExp.prototype.toString.call(value)];
  if (is(value, kind, 'Error')) return [`[${Error.prototype.toString.call(value).slice(0, ROOM)}]`];
  if (kind === 'Boxed') return [`[${name}: ${showPrimitive(unbox(value))}]`];
  if (kind === 'Set') {
    const members = membersOf(value);
    return [`${name}(${members.length})`, list(members.length, walk, (i) => show(members[i], walk))];
  }
  if (kind === 'Map') {
    const entries = entriesOf(value);
    const entry = (i: number): string => `${show(entries[i]?.[0], walk)} => ${show(entries[i]?.[1], walk)}`;
    return [`${name}(${entries.length})`, list(entries.length, walk, entry)];
  }
  if (value instanceof DataView || is(value, kind, 'ArrayBuffer')) return [name, [show(bytesOf(value), walk)]];
  const url = hiddenTextOf(value);
  if (url !== undefined) return [`${name} ${quote(url)}`];
  if (kind !== 'Array' && kind !== 'View') return [name === 'Object' ? '' : name, []];
  const length = Number(Reflect.get(value, 'length'));
  const element = (i: number): string => (i in value ? show(Reflect.get(value, i), walk) : '<empty>');
  return [name === 'Array' ? '' : `${name}(${length})`, list(length, walk, element)];
}

function show(value: unknown, walk: Walk): string {
  if (!isObject(value)) {
    const text = showPrimitive(value);
    walk.room -= text.length + 2;
    return text;
  }
  walk.room -= 4;
  if (walk.path.includes(value)) return '[Circular]';
  const prototype = Object.getPrototypeOf(value);
  const name = prototype === null ? '[Object: null prototype]' : String(prototype.constructor?.name ?? 'Object');
  if (walk.path.length > MAX_DEPTH) return `[${name}]`;

  walk.path.push(value);
  const kind = kindOf(value);
  const indexed = kind === 'Array' || (kind === 'View' && !(value instanceof DataView));
  const [label, items] = contents(value, kind, name, walk);
  // Listing a long array's keys would cost more than all the rest.
  const all = indexed && Number(Reflect.get(value, 'length')) > MAX_ITEMS ? [] : ownKeys(value);
  const keys = indexed || kind === 'Boxed' ? all.filter((key) => typeof key === 'symbol' || !(Number(key) >= 0)) : all;
  const parts = [...(items ?? []), ...list(keys.length, walk, (i) => showProperty(value, keys[i] ?? '', walk))];
  walk.path.pop();

  if (!items && parts.length === 0) return label;
  const inside = parts.length > 0 ? ` ${parts.join(', ')} ` : '';
  return `${label}${label && ' '}${indexed ? `[${inside}]` : `{${inside}}`}`;
}

/** A value on one line, in the manner of Node's `util.inspect`. */
export function inspect(value: unknown): string {
  try {
    return show(value, { path: [], room: ROOM });
  } catch {
    return '[a value that cannot be shown]';
  }
}

const plain = (value: unknown): string => (typeof value === 'string' ? value : inspect(value));

function fill(directive: string, value: unknown): string {
  if (directive === '%s') return plain(value);
  if (directive === '%j') return String(JSON.stringify(value));
  if (directive === '%c') return '';
  if (directive === '%o' || directive === '%O' || typeof value === 'bigint') return inspect(value);
  return inspect(directive === '%i' ? Number.parseInt(plain(value), 10) : Number(plain(value)));
}

/** The line that `console.log` prints. */
export function format(...values: unknown[]): string {
  const [first] = values;
  if (typeof first !== 'string' || values.length < 2 || !first.includes('%')) return values.map(plain).join(' ');
  const rest = values.slice(1);
  const head = first.replace(/%[sdifjoOc%]/g, (it) =>
    it === '%%' ? '%' : rest.length > 0 ? fill(it, rest.shift()) : it,
  );
  return [head, ...rest.map(plain)].join(' ');
}
