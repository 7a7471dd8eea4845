import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { benchFiles, loadDraft, type TaskDraft } from '../../bench/files/import/draft.ts';
import { readBenchmark } from '../../cli/files/benchmark.ts';
import { writeFolder } from '../../cli/files/folders.ts';
import { duration, type Figure, round } from '../tools/figures.ts';
import { Scored } from '../tools/programs.ts';
import { pythonMemory } from '../tools/python-memory.ts';
import { exec, petri, type Run, timed } from '../tools/run.ts';

interface Program {
  id: string;
  solution: string;
  test: string;
}

const PYTHON = process.env.PETRI_PYTHON || 'python3';
const RUNAWAY_MS = 2000;
const Completion = z.object({ task_id: z.string(), completion: z.string() });

/** A bench holds at most 1,000 tasks, so MBPP gives only its test split. */
const isOutsideMbppSplit = (id: string): boolean => Number(id) < 11 || Number(id) > 510;

/** The references of HumanEval and MBPP, and MultiPL-E's completions. */
async function readCorpus({ corpus = '', quick }: Run): Promise<{ drafts: TaskDraft[]; programs: Program[] }> {
  const files = ['humaneval-py/HumanEval.jsonl.gz', 'mbpp/mbpp.jsonl', 'multipl-e-py/tasks.jsonl'];
  const all = (await Promise.all(files.map((file) => readBenchmark(join(corpus, file))))).flatMap((it) => it.drafts);
  const drafts = all.filter(({ manifest }, i) => !isOutsideMbppSplit(manifest.id) && (!quick || i % 10 === 0));
  const lines = readFileSync(join(corpus, 'multipl-e-py/samples.jsonl'), 'utf8').trim().split('\n');
  const samples = Map.groupBy(
    lines.map((line) => Completion.parse(JSON.parse(line))),
    (sample) => sample.task_id,
  );
  const programs = drafts.map(loadDraft).flatMap(({ task: { id, prompt, test }, reference = [] }) => {
    const completed = (samples.get(id) ?? []).map(({ completion }) => prompt + completion);
    // A comment makes each program a text of its own, so that no run can stand in for another.
    return [...reference.map(({ contents }) => contents), ...completed].map((text, i) => ({
      id,
      solution: `${text}\n# ${i}`,
      test,
    }));
  });
  return { drafts, programs };
}

/** A program that never ends is left out of the mean, which favours the processes. So do the flags. */
async function processMs(run: Run, programs: Program[]): Promise<number> {
  const file = join(run.dir, 'program.py');
  const times: number[] = [];
  for (const { solution, test } of programs) {
    writeFileSync(file, `${solution}\n${test}`);
    let ended = true;
    const ms = await timed(run, () =>
      exec(PYTHON, ['-I', '-S', file], { timeout: RUNAWAY_MS, killSignal: 'SIGKILL' }).catch(({ code }) => {
        ended = code === 1;
      }),
    );
    if (ended) times.push(ms);
  }
  return times.reduce((sum, ms) => sum + ms) / times.length;
}

async function scoreMs(run: Run, programs: Program[]): Promise<{ ms: number; passed: number }> {
  const lines = programs.map(({ id, solution }) => JSON.stringify({ task_id: id, solution }));
  writeFileSync(join(run.dir, 'python.jsonl'), lines.join('\n'));
  let output = '';
  const ms = await timed(run, async () => {
    output = (await petri(run, ['bench', 'score', 'python-tasks', 'python.jsonl', '--json', '--workers', '1'])).stdout;
  });
  return { ms, passed: Scored.parse(JSON.parse(output)).passed };
}

export async function python(run: Run): Promise<Figure[]> {
  const { drafts, programs } = await readCorpus(run);
  const version = (await exec(PYTHON, ['--version'])).stdout.trim();
  await writeFolder(join(run.dir, 'python-tasks'), benchFiles(drafts));
  const each = await processMs(run, programs);
  const { ms, passed } = await scoreMs(run, programs);
  const copies = programs.flatMap((it) => [1, 2, 3, 4].map((n) => ({ ...it, solution: `${it.solution} ${n}` })));
  const larger = await scoreMs(run, copies);
  return [
    {
      name: 'bench score with one worker, against a python3 for each',
      value: (each * programs.length) / ms,
      target: { least: 2 },
      from: `${round(programs.length)} programs (${round(passed)} pass) in ${duration(ms)}; ${duration(each)} a process of ${version}`,
    },
    {
      name: 'The same, with four samples of each program',
      value: (each * copies.length) / larger.ms,
      from: `${round(copies.length)} programs in ${duration(larger.ms)}, so starting and compiling the wasm weigh less`,
    },
    ...(await pythonMemory()),
  ];
}
