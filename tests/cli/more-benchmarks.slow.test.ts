// The Python and Aider walks of docs/public-benchmark.md, each on a few tasks.
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { jsonLines } from '../../bench/testing/task-files.ts';
import { packagePath } from '../../cli/files/package.ts';
import { startMessagesApi } from '../../model/testing/messages-api.ts';
import { scratchCli } from '../kits/cli.ts';
import { corpusLines, corpusPath, corpusText, describeCorpus } from '../kits/corpus.ts';
import { blocksOf } from '../kits/docs.ts';

const [score, makeTree, improve, verify, importPolyglot, recordAgent] = blocksOf('docs/public-benchmark.md');

async function open(petri) {
  symlinkSync(packagePath('examples'), join(petri.dir, 'examples'));
  await petri.open();
}

describeCorpus("MultiPL-E's Python, from import to a verdict", () => {
  const petri = scratchCli();
  const linesOf = (file) =>
    corpusLines(`multipl-e-py/${file}`).filter(({ name, task_id }) => /^HumanEval_[0248]_/.test(name ?? task_id));

  beforeAll(async () => {
    for (const file of ['tasks.jsonl', 'samples.jsonl']) petri.write({ [file]: jsonLines(linesOf(file)) });
    await open(petri);
  });

  it("gives the publisher's verdicts, as samples and as the root's replies", async () => {
    const verdicts = linesOf('verdicts.jsonl');
    const { results } = JSON.parse(/^\{.*/ms.exec((await petri.shell(`${score.trim()} --json`)).stdout)[0]);
    expect(results.map(({ outcome }) => outcome === 'pass')).toEqual(verdicts.map(({ passed }) => passed));

    await petri.shell(makeTree);
    const passes = [0, 1, 2, 3, 4].map(
      (run) => verdicts.filter(({ sample, passed }) => sample === run && passed).length,
    );
    expect((await petri.json(['show', 'root'])).passed).toEqual(passes);
  });

  it("picks better drafts by the prompts' examples, and two verifiers agree with the host", async () => {
    await petri.shell(improve);
    const { stdout } = await petri.shell(verify);
    expect(stdout).toMatch(/^n001 \w+ +pending.*\(1 counted.*^n001 \w+ +rejected UNDECIDED.*\(2 counted/ms);
    expect((await petri.json(['show', 'n001'])).passed).toEqual([4, 4, 4, 4, 4]);
  });
});

const SOLVED = {
  'beer_song.py': 'python/exercises/practice/beer-song',
  'binary.js': 'javascript/exercises/practice/binary',
};
const exampleOf = (path) =>
  corpusText(`aider-polyglot/${SOLVED[path]}/.meta/${path.endsWith('py') ? 'example.py' : 'proof.ci.js'}`);

/** Runs the tests on the stub, and writes the exercise's example only if it was shown their failures. */
function answer({ body, results }) {
  const [, path] = /Write (\S+) in /.exec(JSON.stringify(body.messages[0]).split('Files in the workspace')[1]);
  if (body.messages.length === 1) return { toolCalls: [{ name: 'test' }] };
  const write = { name: 'write', input: { path, contents: path in SOLVED ? exampleOf(path) : '' } };
  return results[0].startsWith('fail\n') ? { toolCalls: [write] } : 'Done.';
}

describeCorpus("Aider's benchmark, from a clone to a scored tree", async () => {
  const api = await startMessagesApi(answer);
  afterAll(() => api.stop());
  const petri = scratchCli({ ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: 'sk-ant-test' });

  it('passes the exercises that the model solves, from a prompt that holds no test and no example', async () => {
    for (const exercise of [
      ...Object.values(SOLVED),
      'python/exercises/practice/proverb',
      'javascript/exercises/practice/grep',
    ]) {
      const link = join(petri.dir, 'polyglot-benchmark', exercise);
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(corpusPath(`aider-polyglot/${exercise}`), link);
    }
    await open(petri);
    expect((await petri.shell(importPolyglot)).stderr).toMatch(/javascript\/grep.*child_process/);
    await petri.shell(recordAgent);
    expect(await petri.json(['show', 'root'])).toMatchObject({ status: 'accepted', passed: [2, 2, 2] });
    const firstTurns = JSON.stringify(api.requests.map(({ body }) => body.messages[0]));
    expect(firstTurns).toContain('bottles of beer on the wall');
    expect(firstTurns).not.toMatch(/assertEqual|toEqual|return /);
  });
});
