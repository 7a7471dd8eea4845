import * as fc from 'fast-check';

const ODD_TEXT = [
  '',
  ' ',
  '\0',
  '\ud800',
  '\r\n',
  '\x1b[2J',
  '../..',
  '%',
  "' or 1=1 --",
  '__proto__',
  'root',
  'head',
  'n000',
];
const ODD_NUMBERS = [0, -1, 1, 2, 3, 0.5, 10_001, 2 ** 31, 2 ** 53 - 1, -(2 ** 53 - 1), 2 ** 53, 1e308];

export const oddText = fc.oneof(
  fc.constantFrom(...ODD_TEXT, '0'.repeat(64), 'x'.repeat(3000)),
  fc.string({ unit: 'binary', maxLength: 20 }),
  fc.string(),
);

/** Every place in a JSON value, as the path to it. */
function places(value, path = []) {
  const members = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return [path, ...members.flatMap(([key, member]) => places(member, [...path, key]))];
}

const at = (value, path) => path.reduce((holder, key) => holder[key], value);

/** A value of the same type, which is far more likely than any other to get past a schema. */
function sibling(old, { pick, text, number }, known) {
  if (typeof old === 'number') return pick % 2 ? number : old + (pick % 3) - 1;
  if (typeof old === 'string')
    return /^[0-9a-f]{64}$/.test(old) ? known[pick % known.length] : pick % 2 ? text : old + text;
  if (Array.isArray(old)) return [[], [...old, ...old], old.slice(1), old.toReversed()][pick % 4];
  return typeof old === 'boolean' ? !old : {};
}

/** One change to a JSON value. `mutate` applies it. */
export const mutation = fc.record({
  place: fc.noBias(fc.nat()),
  kind: fc.noBias(fc.constantFrom('sibling', 'sibling', 'sibling', 'sibling', 'replace', 'remove', 'add')),
  pick: fc.noBias(fc.nat()),
  text: oddText,
  number: fc.constantFrom(...ODD_NUMBERS),
  json: fc.jsonValue({ maxDepth: 2 }),
});

/** A changed copy of `value`. An id is swapped for one of the `known` ids, so that it still names something. */
export function mutate(value, change, known = ['0'.repeat(64)]) {
  const box = { value: structuredClone(value) };
  const paths = places(box.value, ['value']);
  const path = paths[change.place % paths.length];
  const [holder, key] = [at(box, path.slice(0, -1)), path.at(-1)];
  if (change.kind === 'sibling') holder[key] = sibling(holder[key], change, known);
  else if (change.kind === 'replace') holder[key] = change.json;
  else if (change.kind === 'remove') delete holder[key];
  else Object.defineProperty(holder, change.pick % 2 ? '__proto__' : 'extra', { value: change.json, enumerable: true });
  return box.value ?? {};
}

/** Edits to a text: at a place, some characters are dropped and others put in. */
export const splices = fc.array(
  fc.tuple(fc.noBias(fc.nat()), fc.nat(6), fc.oneof(oddText, fc.constantFrom(...'{}[]",:\\\n'))),
  {
    minLength: 1,
    maxLength: 3,
  },
);

export const splice = (text, edits) =>
  edits.reduce((now, [place, cut, insert]) => {
    const start = place % (now.length + 1);
    return now.slice(0, start) + insert + now.slice(start + cut);
  }, text);
