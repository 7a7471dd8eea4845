import { encodingNamed, isEncoding } from './encodings.ts';
import { bytesOf } from './kinds.ts';

function toBytes(value: unknown, encoding?: unknown): ArrayLike<number> {
  if (typeof value === 'string') return encodingNamed(encoding).bytes(value);
  const { type, data, length } = Object(value);
  if (type === 'Buffer' && Array.isArray(data)) return data;
  if (typeof value === 'object' && typeof length === 'number') return Object(value);
  throw new TypeError('A Buffer is made from a string, an array, an ArrayBuffer or another Buffer.');
}

function compare(a: Uint8Array, b: Uint8Array): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return Math.sign((a[at] ?? -1) - (b[at] ?? -1));
}

const viewOf = ({ buffer, byteOffset, length }: Uint8Array): DataView => new DataView(buffer, byteOffset, length);

/** The part of Node's `Buffer` that programs use for text, hashes and fixed-width numbers. */
export class Buffer extends Uint8Array {
  override toString(encoding?: unknown, start = 0, end = this.length): string {
    return encodingNamed(encoding).text(bytesOf(this).subarray(Math.max(0, start), Math.max(0, end)));
  }

  toJSON(): object {
    return { type: 'Buffer', data: [...this] };
  }

  equals(other: Uint8Array): boolean {
    return compare(this, other) === 0;
  }

  compare(other: Uint8Array): number {
    return compare(this, other);
  }

  /** As in Node, it shares its memory. */
  override slice(start?: number, end?: number): Uint8Array<ArrayBuffer> {
    return this.subarray(start, end);
  }

  copy(target: Uint8Array, at = 0, start = 0, end = this.length): number {
    const part = this.subarray(start, Math.min(end, start + Math.max(0, target.length - at)));
    if (part.length > 0) target.set(part, at);
    return part.length;
  }

  write(text: string, ...rest: unknown[]): number {
    const [at = 0, most = this.length] = rest.filter((it) => typeof it === 'number');
    const encoding = rest.find((it) => typeof it === 'string');
    const bytes = new Buffer(toBytes(text, encoding));
    let end = Math.min(most, this.length - at);
    // Only whole characters are written.
    if (encodingNamed(encoding) === encodingNamed()) while (((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
    return bytes.copy(this, at, 0, end);
  }

  override fill(value: unknown, ...rest: unknown[]): this {
    const [start = 0, end = this.length] = rest.filter((it) => typeof it === 'number');
    if (typeof value === 'number') return super.fill(value, start, end);
    const pattern = toBytes(
      value,
      rest.find((it) => typeof it === 'string'),
    );
    for (let at = start; at < end; at++) this[at] = pattern[(at - start) % pattern.length] ?? 0;
    return this;
  }

  override indexOf(value: unknown, from = 0): number {
    return typeof value === 'number' ? super.indexOf(value & 255, from) : this.#search('indexOf', value, from);
  }

  override lastIndexOf(value: unknown, from = this.length): number {
    return typeof value === 'number' ? super.lastIndexOf(value & 255, from) : this.#search('lastIndexOf', value, from);
  }

  override includes(value: unknown, from = 0): boolean {
    return this.indexOf(value, from) >= 0;
  }

  #search(method: 'indexOf' | 'lastIndexOf', value: unknown, from: number): number {
    const wanted = new Buffer(toBytes(value)).toString('latin1');
    return this.toString('latin1')[method](wanted, from < 0 ? from + this.length : from);
  }
}

export function bufferFrom(value: unknown, encoding?: unknown, length?: number): Buffer {
  return value instanceof ArrayBuffer
    ? new Buffer(value, Number(encoding ?? 0), length)
    : new Buffer(toBytes(value, encoding));
}

const alloc = (size: number, fill: unknown = 0, encoding?: unknown): Buffer => new Buffer(size).fill(fill, encoding);

const STATICS = {
  from: bufferFrom,
  alloc,
  allocUnsafe: alloc,
  compare,
  isEncoding,
  isBuffer: (value: unknown): boolean => value instanceof Buffer,
  byteLength: (value: string | ArrayBufferView, encoding?: unknown): number =>
    typeof value === 'string' ? toBytes(value, encoding).length : value.byteLength,
  concat(parts: Uint8Array[], length = parts.reduce((total, part) => total + part.length, 0)): Buffer {
    const whole = new Buffer(length);
    let at = 0;
    for (const part of parts) at += new Buffer(part).copy(whole, at);
    return whole;
  },
};
Object.assign(Buffer, STATICS);

function addNumber(names: string[], type: string, bits: number, littleEndian: boolean): void {
  const get = Reflect.get(DataView.prototype, `get${type}${bits}`);
  const set = Reflect.get(DataView.prototype, `set${type}${bits}`);
  const methods = {
    read(this: Buffer, at = 0): unknown {
      return get.call(viewOf(this), at, littleEndian);
    },
    write(this: Buffer, value: number, at = 0): number {
      const least = type.endsWith('Int') ? -(2 ** (bits - 1)) : 0;
      if (type !== 'Float' && (value < least || value >= least + 2 ** bits))
        throw new RangeError('The value is out of range.');
      set.call(viewOf(this), at, value, littleEndian);
      return at + bits / 8;
    },
  };
  for (const [verb, value] of Object.entries(methods))
    for (const name of names) Object.defineProperty(Buffer.prototype, verb + name, { value });
}

const NUMBERS = 'Uint 8,Int 8,Uint 16,Int 16,Uint 32,Int 32,BigUint 64,BigInt 64,Float 32 Float,Float 64 Double';
for (const [type = '', bits = '', name = type + bits] of NUMBERS.split(',').map((it) => it.split(' '))) {
  for (const order of bits === '8' ? [''] : ['LE', 'BE'])
    addNumber([...new Set([name + order, name.replace('Uint', 'UInt') + order])], type, Number(bits), order === 'LE');
}
