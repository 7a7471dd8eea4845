// A trace as plain text of a bounded length, for a model that proposes changes.
import { byteLength } from '../../schema/bytes.ts';
import { cutText } from '../../schema/text.ts';
import type { Trace } from '../../schema/trace.ts';
import { percent, plural } from '../../schema/words.ts';
import { conversation, filesShown, headingOf, type Turn } from './conversation.ts';

/** In bytes. The first turn states the task and the last ones say why it failed, so they get most of the room. */
const ROOM = { first: 4500, last: 1500, middle: 4000, least: 200, code: 2000, tests: 1200 };
const LAST_TURNS = 3;

/** The most that each text may keep, so that they fit the room together and short ones stay whole. */
function fairShare(texts: string[], room: number): number {
  const sizes = texts.map(byteLength).sort((a, b) => a - b);
  let left = room;
  for (const [i, size] of sizes.entries()) {
    const share = Math.floor(left / (sizes.length - i));
    if (size > share) return Math.max(share, 40);
    left -= size;
  }
  return room;
}

function turnText(turn: Turn, room: number): string {
  const passages = turn.flatMap((passage) => (passage.result ? [passage, passage.result] : [passage]));
  const share = fairShare(
    passages.map(({ text = '' }) => text),
    room,
  );
  const shown = passages.map((passage) => `${headingOf(passage)}\n${cutText(passage.text ?? '', share)}`.trimEnd());
  return cutText(shown.join('\n'), 2 * room + ROOM.least);
}

function conversationText(turns: Turn[]): string[] {
  const later = turns.slice(1);
  const middle = later.slice(0, -LAST_TURNS);
  const kept = middle.slice(-ROOM.middle / ROOM.least);
  const room = Math.min(ROOM.last, Math.floor(ROOM.middle / kept.length));
  return [
    ...turns.slice(0, 1).map((turn) => turnText(turn, ROOM.first)),
    ...(kept.length < middle.length ? [`Left out: ${plural(middle.length - kept.length, 'turn')}`] : []),
    ...kept.map((turn) => turnText(turn, room)),
    ...later.slice(-LAST_TURNS).map((turn) => turnText(turn, ROOM.last)),
  ];
}

/** The commonest way in which the task failed, or passed. With no run of the kind wanted, it gives one of the other. */
export function traceText({ task, failures, passes = [] }: Trace, wanted: 'fail' | 'pass' = 'fail'): string {
  const kinds = wanted === 'pass' ? [passes, failures] : [failures, passes];
  const [run] = (kinds.find((runs) => runs.length > 0) ?? []).toSorted((a, b) => b.runs.length - a.runs.length);
  if (!run) return '';
  const turns = conversation(run.events)
    .map((turn) => turn.filter(({ kind }) => kind !== 'log'))
    .filter((turn) => turn.length > 0);
  const code = filesShown(run).map(({ path, contents }) => `${path}:\n${contents}`);
  return [
    `Task ${task}: ${run.outcome}${run.scoreBp ? `, scoring ${percent(run.scoreBp)},` : ''} like this in runs ${run.runs.join(', ')}`,
    ...conversationText(turns),
    ...(run.diff ? [`The workspace's diff:\n${cutText(run.diff, ROOM.code)}`] : []),
    ...(code.length > 0 ? [`Solution:\n${cutText(code.join('\n'), ROOM.code)}`] : []),
    ...(run.answer === undefined ? [] : [`Answer:\n${cutText(run.answer, ROOM.code)}`]),
    `${run.answer === undefined ? 'Tests' : 'Scorer'}:\n${cutText(run.output, ROOM.tests)}`,
  ].join('\n\n');
}
