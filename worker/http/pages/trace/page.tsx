// One task in one run: a version's side of it, beside its baseline's or any other version's.
import type { FC } from 'hono/jsx';
import { scoreOfRun } from '../../../../schema/report.ts';
import { isCode } from '../../../../schema/tree-task.ts';
import type { TreeView } from '../../../../schema/views.ts';
import { runsOfRow } from '../../../../tree/rules/measure.ts';
import { type Paired, runsText } from '../../../../tree/views/flips.ts';
import { testFilesOf } from '../../../../tree/views/test-lines.ts';
import { keptRuns, NO_PASSES, runIn } from '../../../../tree/views/traces.ts';
import { compareLink, traceLink, treeLink, versionLink } from '../links.ts';
import { Command } from '../parts/command.tsx';
import { Layout, Section } from '../parts/layout.tsx';
import { Runs } from '../parts/runs.tsx';
import { Caveats } from '../parts/trust.tsx';
import { Words } from '../parts/versions.tsx';
import { petri, type Site } from '../site.ts';
import type { Played, TaskRecord } from './read.ts';
import { outcomeWords, type ShownRun, SideBySide } from './runs.tsx';
import { kindOf, TheTask } from './task.tsx';
import type { SideName } from './turns.tsx';

interface Shown extends TaskRecord {
  site: Site;
  tree: TreeView;
  /** From 0. */
  run: number;
}

export const pairedIn = ({ a, b }: TaskRecord): Paired => runsOfRow(b.runs, a?.runs);

/** Why a run has no steps, with the way to see some. */
const Unkept: FC<Shown & { played: Played }> = ({ site, tree, task, run, a, b, played }) => {
  const { version, runs, trace } = played;
  const like = keptRuns(trace).find(({ outcome }) => outcome === runs[run]?.outcome)?.runs[0];
  if (like !== undefined) {
    return (
      <p>
        The steps of this run were not kept, but those of{' '}
        <a href={traceLink(tree.tree, b.version, task.id, { against: a?.version, run: like })}>{runsText([like])}</a>{' '}
        were.
      </p>
    );
  }
  if (tree.kind === 'command') return <p>The recorder kept no steps of this run.</p>;
  const chosen = task.id.startsWith('-') ? [`--tasks=${task.id}`] : ['--tasks', task.id];
  return (
    <>
      <p>{tree.format < 3 ? NO_PASSES : 'The steps of this run were not kept'}. Replay it to see them:</p>
      <Command line={petri(site, tree.tree, 'run', version.number, ...chosen, '--run', String(run + 1))} />
    </>
  );
};

function shownRuns(shown: Shown): ShownRun[] {
  const sides: [SideName, Played | undefined][] = [
    ['a', shown.a],
    ['b', shown.b],
  ];
  return sides.flatMap(([side, played]) => {
    const reported = played?.runs[shown.run];
    if (!played || !reported) return [];
    const { outcome, tokens } = reported;
    const trace = runIn(played.trace, shown.run);
    const remark = trace ? undefined : <Unkept {...shown} played={played} />;
    return { side, name: played.version.number, outcome, scoreBp: scoreOfRun(reported), tokens, trace, remark };
  });
}

const RunChoice: FC<Shown> = ({ tree, task, run: chosen, a, b }) => (
  <nav class="choice" aria-label="Runs">
    {b.runs.map((_, run) => {
      const both = [a, b].flatMap((played) => played?.runs[run] ?? []);
      return (
        <a
          href={traceLink(tree.tree, b.version, task.id, { against: a?.version, run })}
          aria-current={run === chosen && 'page'}
          rel="nofollow"
        >
          Run {run + 1} <Runs outcomes={both.map(({ outcome }) => outcome)} scoresBp={both.map(scoreOfRun)} />
        </a>
      );
    })}
  </nav>
);

function answerOf(runs: ShownRun[], { task, run }: Shown): string {
  const [ours, theirs] = runs.toReversed().map((one) => ({ name: one.name, words: outcomeWords(one, task) }));
  const other =
    theirs && (theirs.words === ours?.words ? `, as ${theirs.name} does` : `, where ${theirs.name} ${theirs.words}`);
  return `In ${runsText([run])}, ${ours?.name} ${ours?.words}${other ?? ''}.`;
}

export const TracePage: FC<Shown> = (shown) => {
  const { site, tree, task, a, b } = shown;
  const { number, baseline } = b.version;
  const runs = shownRuns(shown);
  const tests = isCode(task) ? testFilesOf(task, tree.engine) : [];
  const from: [string, string] =
    a && a.version.id !== baseline
      ? [`${number} against ${a.version.number}`, compareLink(tree.tree, a.version.number, number)]
      : [number, versionLink(tree.tree, number)];
  return (
    <Layout
      site={site}
      title={`${task.id} in ${from[0]} · ${tree.tree}`}
      trail={[[tree.tree, treeLink(tree.tree)], [from[0], `${from[1]}#tasks`], ['trace']]}
    >
      <header class="lead">
        <p class="eyebrow">{kindOf(task)}</p>
        <h1>
          <Words of={task.id} />
        </h1>
        <p class="lede">{answerOf(runs, shown)}</p>
      </header>
      {b.runs.length > 1 && <RunChoice {...shown} />}
      {task.format === 'text' && <TheTask task={task} />}
      <SideBySide task={task} tests={tests} runs={runs} Frame={Section} />
      {task.format !== 'text' && (
        <Section id="task" title="The task">
          <TheTask task={task} tests={tests} />
        </Section>
      )}
      <div class="afterword">
        <Caveats of={tree.trust} claim="score" />
      </div>
    </Layout>
  );
};
