import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ReplyIndex } from '../../model/tape.ts';
import { pack } from '../../schema/objects.ts';
import { slotKey } from '../../schema/slots.ts';
import { anyRecorded, dropIndex, indexTape, shortHash, storedReplies } from './replies.ts';
import { memoryDatabase } from './testing/memory.ts';

/** Two ids with one short hash, found by a search. */
const TWINS = ['a4a7fa3729cd', '8ffd65d5b627'].map((end) => end.padStart(64, '0'));
const REQUESTS = [...TWINS, 'a'.repeat(64), 'b'.repeat(64)];

const replyAt = (slot, text) => ({ ...slot, text, stopReason: 'end_turn', inputTokens: 1, outputTokens: 1 });
const slotOf = (request, run = 0) => ({ request, run, repeat: 0 });

async function indexed(lists) {
  const { db } = await memoryDatabase();
  const bodies = new Map();
  const source = async (id) => bodies.get(id);
  for (const [list, tapes] of Object.entries(lists)) {
    for (const [i, replies] of tapes.entries()) {
      const { id, body } = pack({ protocol: 'petri/tape/1', model: 'sample', replies });
      bodies.set(id, body);
      await indexTape(db, source, { list, place: i + 1, id });
    }
  }
  const on = (tree, count) => storedReplies(db, source, { tree, runs: 2, budget: { calls: 2 } }, count);
  return { db, bodies, on };
}

test('the first recording of a slot stands, as it does for a verifier, even between requests that share a hash', async () => {
  expect(shortHash(TWINS[0])).toBe(shortHash(TWINS[1]));
  const slot = fc.record({ request: fc.constantFrom(...REQUESTS), run: fc.nat(2), repeat: fc.nat(2) });
  const tapes = fc.array(fc.uniqueArray(slot, { selector: slotKey }), { maxLength: 6 });
  const sorted = (replies) => replies.map((reply) => `${slotKey(reply)} ${reply.text}`).sort();
  await fc.assert(
    fc.asyncProperty(tapes, fc.nat(6), fc.array(slot, { maxLength: 3 }), async (slots, most, asked) => {
      const recorded = slots.map((tape, place) => tape.map((each) => replyAt(each, `On tape ${place}`)));
      const other = REQUESTS.map((request) => replyAt(slotOf(request), "Another tree's"));
      const { on } = await indexed({ other: [other], tree: recorded });
      const count = Math.min(most, recorded.length);
      const verifier = new ReplyIndex();
      verifier.add(recorded.slice(0, count).flat());
      const expected = (await verifier.source(asked)).filter(({ run, repeat }) => run < 2 && repeat < 2);
      expect(sorted(await on('tree', count)(asked))).toEqual(sorted(expected));
    }),
    { seed: 1, numRuns: 150 },
  );
});

test('a tape that is not indexed, or is lost or altered, is a failure and never a missing reply', async () => {
  const asked = [slotOf(REQUESTS[2])];
  const { on, bodies } = await indexed({ tree: [[replyAt(asked[0], 'Only here')]] });
  await expect(on('tree', 2)(asked)).rejects.toThrow('not all indexed');
  const [[id, body]] = bodies;
  for (const damaged of [undefined, body.replace('Only', 'Also')]) {
    bodies.set(id, damaged);
    await expect(on('tree', 1)(asked)).rejects.toThrow(`Tape ${id} is missing or altered`);
  }
});

test('a list that is dropped takes only its own slots with it', async () => {
  const slot = slotOf(REQUESTS[2]);
  const tape = [replyAt(slot, '')];
  const { db } = await indexed({ tree: [tape], 'tree/replication': [tape] });
  await db.batch(dropIndex(db, 'tree/replication'));
  const found = [
    ['tree', slot],
    ['tree', { ...slot, run: 1 }],
    ['tree/replication', slot],
  ];
  expect(await Promise.all(found.map(([list, each]) => anyRecorded(db, list, [each])))).toEqual([true, false, false]);
});
