import { beforeAll, describe, expect, test, vi } from 'vitest';
import { Message } from '../../schema/messages.ts';
import { tellCommandStory } from './testing/command-story.ts';
import { failAt, startRig, useRigClock } from './testing/rig.ts';
import { tellSealedStory } from './testing/sealed-story.ts';
import { tellStory, useSmallChunks } from './testing/story.ts';

useRigClock();
useSmallChunks();

const START = Date.now();

/** Signatures are deterministic, so a story that loses and repeats nothing leaves the very same envelopes. */
async function outcomeOf(rig, tell) {
  // Messages name the tree's first entry, whose hash covers its time.
  vi.setSystemTime(START);
  const { tree, lines, state, objects } = await rig.audit(await tell(rig));
  rig.around = (_point, run) => run();
  expect(await rig.client.tree(tree)).toMatchObject({ seq: state.tip.seq, chain: state.tip.chain });
  const others = await Promise.all(
    rig.rows('select name from trees where name <> ?', tree).map(({ name }) => rig.audit(name)),
  );
  const named = new Set([...objects, ...others.flatMap((other) => other.objects)].map(({ id }) => id));
  expect(rig.files.size).toBe(named.size);
  expect(rig.rows('select node from work')).toEqual([]);
  // A successor's hash covers the times of this tree's entries, which a retry may delay.
  const timeless = (envelope) =>
    envelope.body.type === 'TreeSucceeded'
      ? { body: { ...envelope.body, successor: envelope.body.successor.tree } }
      : envelope;
  return lines.map((line) => timeless(JSON.parse(line).envelope));
}

const WRITE_POINTS = [
  ["a tree's first entry", 'entries+trees'],
  ['an object', 'bucket put'],
  ['a check or a withdrawal', 'entries+work'],
  ['any other entry', 'entries'],
  ['a list of tapes', 'tape_lists'],
  ["a tape's index", 'slots+tape_lists+tapes'],
  ['saved work', 'work'],
  ['the note of the tasks that lack replies', 'notes'],
  ['a queue message', 'enqueue'],
  ['the alarm', 'alarm'],
  ['the call that appends', 'call append'],
  ['the call that claims a check', 'call claim'],
  ['the call that releases a check', 'call release'],
];

const SEALED_WRITE_POINTS = [
  ["a look, a succession, a revealed key or a replication's tape", 'entries'],
  ["a replication's index", 'slots+tape_lists+tapes'],
  ["a replication's score", 'entries+slots+tape_lists+tapes+work'],
  ["a successor's first entry", 'entries+notes+trees'],
];

/** For each story, the envelopes that it leaves and the trips that it makes when nothing fails. */
const told = new Map();

beforeAll(async () => {
  for (const tell of [tellStory, tellSealedStory, tellCommandStory]) {
    const rig = await startRig();
    const trips = new Map();
    rig.around = (point, run) => {
      trips.set(point, (trips.get(point) ?? 0) + 1);
      return run();
    };
    told.set(tell, { expected: await outcomeOf(rig, tell), trips });
  }
});

const MATRIX = [
  ...WRITE_POINTS.map((row) => [...row, tellStory]),
  ...SEALED_WRITE_POINTS.map((row) => [...row, tellSealedStory]),
  ["a command's trials", 'entries', tellCommandStory],
];

test('the stories hold every kind of entry, and the matrix names every write that they make', () => {
  const stories = [...told.values()];
  const kinds = new Set(stories.flatMap(({ expected }) => expected.map(({ body }) => body.type)));
  expect(kinds.size).toBe(Message.options.length);
  const writes = stories
    .flatMap(({ trips }) => [...trips.keys()])
    .filter((point) => !/^(read|sandbox|call |bucket get|bucket has)/.test(point));
  expect(MATRIX.map(([, point]) => point)).toEqual(expect.arrayContaining(writes));
});

describe.each(MATRIX)('%s', (_name, point, tell) => {
  test.each([
    ['is lost', 'lost', false],
    ['is stored but reported as failed', 'stored', false],
    ['is stored, and the process then dies', 'stored', true],
  ])('loses and repeats nothing when it %s', async (_what, how, crash) => {
    const { expected, trips } = told.get(tell);
    expect(trips.get(point)).toBeGreaterThan(0);
    // An entry's objects are written side by side, so a failure of one is like a failure of the next.
    for (let nth = 1; nth <= trips.get(point); nth += point === 'bucket put' ? 5 : 1) {
      const rig = await startRig();
      const fault = failAt(rig, point, nth, how, { crash });
      expect(await outcomeOf(rig, tell), `trip ${nth}`).toEqual(expected);
      expect(fault.fired).toBe(1);
    }
  });
});
