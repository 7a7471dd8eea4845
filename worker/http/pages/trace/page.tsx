import type { FC } from 'hono/jsx';
import type { SourceFile } from '../../../../schema/fields.ts';
import { languageOf } from '../../../../schema/task.ts';
import type { Trace } from '../../../../schema/trace.ts';
import type { TaskRow, TreeView, VersionView } from '../../../../schema/views.ts';
import { grouped, plural } from '../../../../schema/words.ts';
import { failureIn, flipOf, runsText } from '../../../../tree/views/flips.ts';
import { testFilesOf } from '../../../../tree/views/test-lines.ts';
import { LANGUAGES, OUTCOMES } from '../format.ts';
import { traceLink, treeLink, versionLink } from '../links.ts';
import { Command } from '../parts/command.tsx';
import { Layout, Section } from '../parts/layout.tsx';
import { Runs } from '../parts/runs.tsx';
import { Trust } from '../parts/trust.tsx';
import { Words } from '../parts/versions.tsx';
import { petri, type Site } from '../site.ts';
import type { TaskRecord } from './read.ts';
import { Steps, Text } from './steps.tsx';
import { TestLines, TheTask } from './task.tsx';

interface Shown extends TaskRecord {
  site: Site;
  tree: TreeView;
  version: VersionView;
}

/** Runs that failed in the same way, and that the baseline either all passes or all fails. */
interface Group {
  failure: Trace['failures'][number];
  runs: number[];
  flipped: boolean;
}

function groupsOf(trace: Trace, row: Pick<TaskRow, 'outcomes' | 'parentOutcomes'>): Group[] {
  return [true, false].flatMap((flipped) =>
    trace.failures
      .map((failure) => ({ failure, flipped, runs: failure.runs.filter((run) => !!flipOf(row, run) === flipped) }))
      .filter(({ runs }) => runs.length > 0),
  );
}

/** The baseline's side of a run. Only a run that fails keeps a trace, so for a pass this gives the way to replay it. */
const Beside: FC<Shown & { run: number }> = ({ site, tree: { tree }, version, task, run, ...record }) => {
  const { baselineNumber } = version;
  const theirs = record.baselineRuns[run];
  if (!baselineNumber || !theirs) return null;
  const same = theirs.solution === record.runs[run]?.solution;
  const chosen = task.id.startsWith('-') ? [`--tasks=${task.id}`] : ['--tasks', task.id];
  return (
    <div class="groups card beside">
      <h3 class="aside">
        <Runs outcomes={[theirs.outcome]} /> {baselineNumber} {OUTCOMES[theirs.outcome]} in {runsText([run])}
      </h3>
      {theirs.outcome !== 'pass' && <Text of={failureIn(record.baselineTrace, run)?.output} />}
      <div class="remark">
        <p class="quiet">
          It gave {same ? 'the same' : 'another'} solution, for {grouped(theirs.tokens)} tokens.{' '}
          {theirs.outcome === 'pass' ? (
            'A run that passes keeps no trace, so replay it to see its steps:'
          ) : (
            <a href={traceLink(tree, baselineNumber, task.id, run)}>Read its trace</a>
          )}
        </p>
        {theirs.outcome === 'pass' && (
          <Command line={petri(site, tree, 'run', baselineNumber, ...chosen, '--run', String(run + 1))} />
        )}
      </div>
    </div>
  );
};

const Failed: FC<Shown & { group: Group; tests: SourceFile[] }> = ({ group, tests, ...shown }) => {
  const { failure, runs, flipped } = group;
  const { number, baselineNumber } = shown.version;
  const [run = 0] = runs;
  const note = flipped ? (
    <span class="flip">Flipped: {baselineNumber} passes here</span>
  ) : (
    baselineNumber && `${baselineNumber} fails here too`
  );
  return (
    <Section id={`run-${run + 1}`} title={`${runsText(runs).replace('r', 'R')} of ${shown.tree.runs}`} note={note}>
      {runs.slice(1).map((other) => (
        <div id={`run-${other + 1}`} class="anchor" />
      ))}
      <div class="pair sides">
        <div class="groups card ours">
          <h3 class="aside">
            <Runs outcomes={[failure.outcome]} /> {number} {OUTCOMES[failure.outcome]}
          </h3>
          <Text of={failure.output} />
        </div>
        <Beside {...shown} run={run} />
      </div>
      <TestLines tests={tests} output={failure.output} />
      <Steps run={failure} />
    </Section>
  );
};

export const TracePage: FC<Shown> = (shown) => {
  const { site, tree, version, task, trace } = shown;
  const { number, baselineNumber } = version;
  const outcomes = shown.runs.map(({ outcome }) => outcome);
  const row = { outcomes, parentOutcomes: shown.baselineRuns.map(({ outcome }) => outcome) };
  const tests = testFilesOf(task, tree.engine);
  return (
    <Layout
      site={site}
      title={`${task.id} in ${number} · ${tree.tree}`}
      trail={[[tree.tree, treeLink(tree.tree)], [number, `${versionLink(tree.tree, number)}#tasks`], ['trace']]}
    >
      <header class="lead">
        <p class="eyebrow">
          A {LANGUAGES[languageOf(task)]} task{task.format === 'jest' && ' with Jest tests'} that {number} fails
          {task.feedback && `. A harness may run its tests ${plural(task.feedback, 'time')}.`}
        </p>
        <h1>
          <Words of={task.id} />
        </h1>
        <p class="legend outcomes">
          {baselineNumber && (
            <span>
              {baselineNumber} <Runs outcomes={row.parentOutcomes} />
            </span>
          )}
          <span>
            {number} <Runs {...row} />
          </span>
        </p>
      </header>
      <Trust lines={tree.trust} />
      {groupsOf(trace, row).map((group) => (
        <Failed {...shown} group={group} tests={tests} />
      ))}
      <TheTask task={task} tests={tests} />
    </Layout>
  );
};
