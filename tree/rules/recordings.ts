// The tapes of a tree, and the running totals that views give of them.
import type { Served, TapeRecorded, TrialsRecorded } from '../../schema/messages.ts';
import type { TreeState } from './state.ts';

const isSame = (a: Served, b: Served): boolean => a.model === b.model && a.name === b.name;

export function addTape(
  { tapes, recordings, served }: TreeState,
  body: TapeRecorded | TrialsRecorded,
  signer: string,
): void {
  const { source, count } = body;
  const recorder = body.type === 'TapeRecorded' ? body.recorder : undefined;
  const key = recorder ?? signer;
  const holds = body.type === 'TapeRecorded' ? { id: body.tape } : { id: body.recording, harness: body.harness };
  tapes.push({ index: tapes.length, ...holds, key, source, count, carried: recorder !== undefined });
  const recording = recordings.find((other) => other.key === key && other.source === source);
  if (recording) recording.replies += count;
  else if (count > 0) recordings.push({ key, source, replies: count });
  for (const name of body.served ?? []) if (!served.some((other) => isSame(other, name))) served.push(name);
}
