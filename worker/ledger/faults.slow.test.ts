import { beforeAll, describe, expect, test, vi } from 'vitest';
import { Message } from '../../schema/messages.ts';
import { failAt, startRig, useRigClock } from './testing/rig.ts';
import { tellStory, useSmallChunks } from './testing/story.ts';

useRigClock();
useSmallChunks();

const START = Date.now();

/** Signatures are deterministic, so a story that loses and repeats nothing leaves the very same envelopes. */
async function outcomeOf(rig) {
  // Messages name the tree's first entry, whose hash covers its time.
  vi.setSystemTime(START);
  const { tree, lines, state, objects } = await rig.audit(await tellStory(rig));
  rig.around = (_point, run) => run();
  expect(await rig.client.tree(tree)).toMatchObject({ seq: state.tip.seq, chain: state.tip.chain });
  expect(rig.rows('select id from objects')).toHaveLength(objects.length);
  expect(rig.rows('select node from work union all select node from attempts')).toEqual([]);
  return lines.map((line) => JSON.parse(line).envelope);
}

const WRITE_POINTS = [
  ["a tree's first entry", 'entries+objects+replies+trees'],
  ['the rest of its bench', 'objects'],
  ['a tape', 'entries+objects+replies'],
  ['a version', 'entries+objects'],
  ['a check', 'attempts+entries+objects+work'],
  ['a withdrawal', 'attempts+entries+work'],
  ['a report, a change of keys or a topic', 'entries'],
  ['the count of attempts', 'attempts'],
  ['saved work', 'attempts+work'],
  ['a queue message', 'enqueue'],
  ['the alarm', 'alarm'],
  ['the call that appends', 'call append'],
  ['the call that claims a check', 'call claim'],
  ['the call that releases a check', 'call release'],
];

const trips = new Map();
let expected;

beforeAll(async () => {
  const rig = await startRig();
  rig.around = (point, run) => {
    trips.set(point, (trips.get(point) ?? 0) + 1);
    return run();
  };
  expected = await outcomeOf(rig);
});

test('the story holds every kind of entry, and the matrix names every write that it makes', () => {
  const kinds = new Set(expected.map(({ body }) => body.type));
  expect(kinds.size).toBe(Message.options.length);
  const writes = [...trips.keys()].filter((point) => !/^(read|sandbox|call )/.test(point));
  expect(WRITE_POINTS.map(([, point]) => point)).toEqual(expect.arrayContaining(writes));
});

describe.each(WRITE_POINTS)('%s', (_name, point) => {
  test.each([
    ['is lost', 'lost', false],
    ['is stored but reported as failed', 'stored', false],
    ['is stored, and the process then dies', 'stored', true],
  ])('loses and repeats nothing when it %s', async (_what, how, crash) => {
    expect(trips.get(point)).toBeGreaterThan(0);
    for (let nth = 1; nth <= trips.get(point); nth++) {
      const rig = await startRig();
      const fault = failAt(rig, point, nth, how, { crash });
      expect(await outcomeOf(rig), `trip ${nth}`).toEqual(expected);
      expect(fault.fired).toBe(1);
    }
  });
});
