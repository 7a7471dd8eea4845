import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ReplyIndex } from '../model/tape.ts';
import { sha256Hex } from '../schema/bytes.ts';
import { pack } from '../schema/objects.ts';
import { TapeReader } from './tape-reader.ts';

/** Requests 0 and 1 start with the same eight digits. */
const requestOf = (n) => (n < 2 ? String(n).padStart(64, 'f') : sha256Hex(String(n)));
const slotOf = ([n, run]) => ({ request: requestOf(n), run, repeat: 0 });

function shelve(tapes) {
  const packed = tapes.map((replies) => pack({ protocol: 'petri/tape/1', model: 'sample', replies }));
  const reads = [];
  const source = async (id) => reads.push(id) && packed.find((tape) => tape.id === id)?.body;
  return { ids: packed.map(({ id }) => id), source, reads };
}

const replyOf = (slot, text) => ({ ...slotOf(slot), text, stopReason: 'end_turn', inputTokens: 1, outputTokens: 1 });

test('it finds what reading every tape would, however little it may keep', async () => {
  const slots = fc.array(fc.tuple(fc.nat(6), fc.nat(1)), { maxLength: 5 });
  const property = fc.asyncProperty(
    fc.array(slots),
    slots,
    fc.nat(8),
    fc.constantFrom(1, 900, 1e6),
    async (filled, asked, count, kept) => {
      const tapes = filled.map((tape, i) => tape.map((slot) => replyOf(slot, `tape ${i}`)));
      const whole = new ReplyIndex();
      whole.add(tapes.slice(0, count).flat());
      const { ids, source } = shelve(tapes);
      const reader = new TapeReader(source, kept);
      await Promise.all([reader.catchUp(ids.slice(0, 2)), reader.catchUp(ids)]);
      expect(await reader.find(asked.map(slotOf), count)).toEqual(await whole.source(asked.map(slotOf)));
    },
  );
  await fc.assert(property);
});

test('it keeps only the latest tapes, and fetches again only the one that it needs', async () => {
  const { ids, source, reads } = shelve(Array.from({ length: 50 }, (_, n) => [replyOf([n + 2, 0], 'x'.repeat(1000))]));
  const reader = new TapeReader(source, 10_000);
  await reader.catchUp(ids);
  expect(reads.splice(0)).toEqual(ids);
  expect(await reader.find([slotOf([2, 0]), slotOf([51, 0])])).toHaveLength(2);
  expect(reads).toEqual([ids[0]]);
});

test('a tape that is altered when it is fetched again is refused', async () => {
  const { ids, source } = shelve([[replyOf([2, 0], 'true')]]);
  let altered = false;
  const reader = new TapeReader(async (id) => (await source(id)).replace('true', altered ? 'false' : 'true'), 1);
  await reader.catchUp(ids);
  altered = true;
  await expect(reader.find([slotOf([2, 0])])).rejects.toMatchObject({ code: 'integrity' });
});
