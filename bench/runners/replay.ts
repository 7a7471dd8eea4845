// Replays a command's trial: the harness runs again, and its calls are answered from the trial's record.
import { OwnText } from '../../model/proxy/drift.ts';
import { type Astray, Playback } from '../../model/proxy/playback.ts';
import { replaying } from '../../model/proxy/proxy.ts';
import { type RecordedCall, readRecord } from '../../model/proxy/record.ts';
import type { Sandbox } from '../../sandbox/command/api.ts';
import type { CommandHarness } from '../../schema/command-harness.ts';
import { PetriError } from '../../schema/errors.ts';
import { type AnyTask, type CommandTrial, commandRunner, type Entrant, posed } from './command.ts';

export interface Replay {
  /** What to score: what this run produced if it replayed, and otherwise the recorded trial. Its usage is the recorded one. */
  trial: CommandTrial;
  /** Whether the harness made the recorded calls, and no others. */
  replayed: boolean;
  /** Whether the record cannot be an honest one of this harness, on this task and this model. */
  foreign: boolean;
  /** Why it did not replay. It may quote the task. */
  why?: string;
  /** How many lines of the requests differed from the record in more than times, names and machines. */
  drift: number;
}

const stringsIn = (value: unknown): string[] =>
  typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [String(value)];

const textsOf = ({ manifest, entries }: CommandHarness): string[] => [
  ...stringsIn(manifest),
  ...entries.flatMap((entry) => (entry.kind === 'text' ? entry.text : [])),
];

function billsText(bills: readonly Pick<RecordedCall, 'model' | 'billed'>[]): string {
  const lines = bills.flatMap(({ model, billed }) => {
    if (!billed) return [];
    return [model, billed.inputTokens, billed.outputTokens, billed.cacheRead ?? 0, billed.cacheWritten ?? 0].join();
  });
  return lines.sort().join('\n');
}

export interface ReplayOptions {
  /** Harnesses whose trial it might really be, such as the baseline. */
  others?: readonly CommandHarness[];
  /** Whether the harness is known to start on this machine. */
  starts?: boolean;
}

/** Runs a harness with the replies of a recorded trial. It rejects when the fault is this machine's, as a runner does. */
export async function replay(
  sandbox: Sandbox,
  entrant: Entrant,
  task: AnyTask,
  recorded: CommandTrial,
  { others = [], starts = false }: ReplayOptions = {},
): Promise<Replay> {
  const failed = (astray: Astray, drift = 0): Replay => ({ trial: recorded, replayed: false, ...astray, drift });
  let calls: RecordedCall[];
  try {
    calls = readRecord(recorded.record);
  } catch (error) {
    if (!(error instanceof PetriError)) throw error;
    return failed({ foreign: true, why: error.message });
  }
  if (calls.length === 0 && recorded.bills.length > 0)
    return failed({ foreign: false, why: 'Its calls were too large to store.' });
  if (billsText(calls) !== billsText(recorded.bills))
    return failed({ foreign: true, why: "The trial's bills are not those of its calls." });

  const own = new OwnText([...textsOf(entrant.harness), posed(task).prompt]);
  const timedOut = recorded.fault?.outcome === 'timeout';
  const playback = new Playback(calls, { own, others: new OwnText(others.flatMap(textsOf)) }, timedOut);
  if (playback.astray) return failed(playback.astray);
  const scoresFailedStart = starts || recorded.replies === 0;
  const ran = await commandRunner(sandbox, replaying(playback), { scoresFailedStart }).run(entrant, task, recorded.run);
  const astray = playback.end();
  if (astray) return failed(astray, playback.drift);
  // A machine that is slower than the recorder's says nothing of the harness.
  if (ran.fault?.outcome === 'timeout' && !timedOut)
    return failed({ foreign: false, why: 'It ran out of time on this machine.' }, playback.drift);
  const { usage, bills } = recorded;
  const trial = { ...ran, usage, bills, ...(playback.ranOut && { fault: recorded.fault }) };
  return { trial, replayed: true, foreign: false, drift: playback.drift };
}
