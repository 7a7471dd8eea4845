// A command tree in memory. Its trials are made up, and its entries go through the real rules.
import { contentId } from '../../schema/ids.ts';
import { servedInTrials, spendingOf } from '../../schema/recording.ts';
import { outcomeOfScore, scoreOfRun } from '../../schema/report.ts';
import { buildReplayReport, readRecorded, readRecordings, recordingsOf } from '../rules/commands.ts';
import { readReport } from '../rules/inspect.ts';
import { termsOf } from '../rules/terms.ts';
import { memoryTree } from './memory-tree.ts';

/** Starts with a scored root that passes `root` tasks. `author` may propose, and `first` and `second` verify. */
export async function commandTree({ root = 5, ...options } = {}) {
  const listed = { verifiers: ['first', 'second', 'third'], authors: ['author'] };
  const tree = await memoryTree({ format: 3, commands: true, root: false, ...listed, ...options });
  const { settings } = tree.state;
  const { tasks } = JSON.parse(tree.objects.get(settings.bench));
  let reports = 0;

  /** `scores` is how many of the first tasks pass, or gives a task's score in a run. `alter` forges each trial. */
  tree.recording = (
    version,
    scores,
    { runs = settings.runs, model = settings.model, alter = (trial) => trial } = {},
  ) => {
    const scoreOf = typeof scores === 'number' ? (task) => (task < scores ? 10_000 : 0) : scores;
    const { harness } = version.about;
    const stored = [];
    const trials = tasks.flatMap(({ id, object }, task) =>
      Array.from({ length: runs }, (_, run) => {
        const bills = [{ model, served: 'a-model-0601', inputTokens: 90, outputTokens: 10 }];
        const honest = { protocol: 'petri/trial/1', harness, task: object, run, model, bills, data: '' };
        stored.push(alter(honest));
        const spent = spendingOf(honest, model === settings.model ? settings.prices : undefined);
        const result = { ...outcomeOfScore(scoreOf(task, run)), solution: '0'.repeat(64), ...spent };
        return { task: id, run, trial: contentId(stored.at(-1)), ...result };
      }),
    );
    return { recording: { protocol: 'petri/recording/1', harness, trials }, stored };
  };

  tree.record = (version, scores, { by = 'owner', ...how } = {}) => {
    const { recording, stored } = tree.recording(version, scores, how);
    const message = {
      type: 'TrialsRecorded',
      genesis: tree.state.genesis,
      harness: recording.harness,
      recording: contentId(recording),
      count: stored.flatMap(({ bills }) => bills).length,
      source: 'sample',
      served: servedInTrials(stored),
    };
    return tree.append(by, message, [recording, ...stored]);
  };

  /** The host's check, of what has been recorded. */
  tree.addUp = async (version) => {
    const recordings = await readRecordings(tree.source, recordingsOf(tree.state, version.about.harness));
    await tree.score(version, (await readRecorded(settings, recordings, tree.source)).side);
  };

  /** `ours` and `theirs` say how a verifier's run of a task differs from a replay to the recorded score. */
  tree.replay = async (version, by, { ours = () => ({}), theirs = () => ({}), ...forged } = {}) => {
    const recorded = await readReport(tree.source, version.check.report);
    const rerun = (side, change) =>
      side.map(({ task, runs }, i) => ({
        task,
        runs: runs.map((run, r) => {
          const { score = scoreOfRun(run), ...marks } = change(i, r) || {};
          return { ...run, scoreBp: undefined, ...outcomeOfScore(score), replayed: true, ...marks };
        }),
      }));
    const own = { candidate: rerun(recorded.candidate, ours), parent: rerun(recorded.parent, theirs) };
    const { measurement, report, objects } = buildReplayReport(termsOf(settings, version), version.id, own, recorded);
    const about = { node: version.id, parent: version.parent?.id ?? 'root', report, envHash: contentId(++reports) };
    const message = { type: 'VerificationSigned', ...about, mode: 'replay', clean: true, ...measurement, ...forged };
    await tree.append(by, message, objects);
    return version.votes.at(-1);
  };

  /** Submits a version, records it and has the host check it. */
  tree.recorded = async (scores, idea) => {
    const version = await tree.submit(idea);
    await tree.record(version, scores);
    await tree.addUp(version);
    return version;
  };

  await tree.recorded(root, { parent: 'root', by: 'owner', code: 'root' });
  return tree;
}
