// The little of CPython's `marshal` format that the host needs.

export type Plain = string | boolean | number | Uint8Array | Plain[];

const encoder = new TextEncoder();
const code = (letter: string): number => letter.charCodeAt(0);

function head(letter: string, word: number): Uint8Array {
  return Uint8Array.of(code(letter), word, word >> 8, word >> 16, word >> 24);
}

function pieces(value: Plain): Uint8Array[] {
  if (typeof value === 'boolean') return [Uint8Array.of(code(value ? 'T' : 'F'))];
  if (typeof value === 'number') return [head('i', value)];
  if (Array.isArray(value)) return [head('[', value.length), ...value.flatMap(pieces)];
  const bytes = typeof value === 'string' ? encoder.encode(value) : value;
  return [head(typeof value === 'string' ? 'u' : 's', bytes.length), bytes];
}

export function marshal(value: Plain): Uint8Array {
  const all = pieces(value);
  const bytes = new Uint8Array(all.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const piece of all) {
    bytes.set(piece, at);
    at += piece.length;
  }
  return bytes;
}

/** Set on a type's code when later parts refer to the value. */
const REFERRED_TO = 0x80;

type Width = (view: DataView, at: number) => number;

/** By a type's code: how many bytes follow it. The items of a list or a tuple follow as values of their own. */
const WIDTHS: (Width | undefined)[] = [];
for (const [letters, width] of Object.entries<Width>({
  'NTF.': () => 0,
  ')': () => 1,
  '([ir': () => 4,
  g: () => 8,
  y: () => 16,
  l: (view, at) => 4 + 2 * Math.abs(view.getInt32(at, true)),
  stuaA: (view, at) => 4 + view.getUint32(at, true),
  zZ: (view, at) => 1 + view.getUint8(at),
})) {
  for (const letter of letters) WIDTHS[code(letter)] = width;
}

const SEQUENCES = [...'()['].map(code);
const SINGLETONS = [...'NTF.r'].map(code);
const REFERENCE = code('r');

/**
 * Whether a message holds only numbers, text, bytes, lists and tuples, with no list or tuple referred to twice.
 * `marshal.loads` is not safe on anything else: it builds code objects, and tuples that hold themselves.
 */
export function isPlainData(message: Uint8Array): boolean {
  const view = new DataView(message.buffer, message.byteOffset, message.length);
  const mayBeReferredTo: boolean[] = [];
  let at = 0;
  try {
    while (at < message.length) {
      const first = view.getUint8(at++);
      const type = first & ~REFERRED_TO;
      const width = WIDTHS[type];
      if (!width || (type === REFERENCE && !mayBeReferredTo[view.getUint32(at, true)])) return false;
      if (first & REFERRED_TO) {
        // CPython gives these no number, so it would count the values differently.
        if (SINGLETONS.includes(type)) return false;
        mayBeReferredTo.push(!SEQUENCES.includes(type));
      }
      at += width(view, at);
    }
  } catch {
    // The message ends in the middle of a length.
    return false;
  }
  return at === message.length;
}
