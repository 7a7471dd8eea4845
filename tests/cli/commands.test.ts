import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { scratchCli } from '../kits/cli.ts';
import { corpusPath, corpusText, describeCorpus } from '../kits/corpus.ts';
import { ADMIN_TOKEN, BODIES, hostAt, indexFile, plant } from '../kits/host.ts';

const { dir, start, run, ok, json, open, write } = scratchCli({ PETRI_ADMIN_TOKEN: ADMIN_TOKEN });
const IDEA = ['--area', 'loop', '--hypothesis', 'The second reply is better.'];

async function workspace(motif, body) {
  const { dir: folder } = await json(['propose', '--motif', motif, ...IDEA]);
  if (body) write({ [`${folder}/harness/index.ts`]: indexFile(body).contents });
  return folder;
}

describe('with no ledger', () => {
  test('a key is private, is shown again, and is never overwritten', async () => {
    expect((await run(['id', 'show'], { as: 'new' })).code).toBe(2);
    const { key, path } = await json(['id', 'create', '--label', 'me'], { as: 'new' });
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect((await run(['id', 'create'], { as: 'new' })).code).toBe(4);
    expect(await json(['id', 'show'], { as: 'new' })).toEqual({ key, label: 'me', path });
  });

  test('reading says how to start, as JSON too, and makes no state folder', async () => {
    const { code, stdout, stderr } = await run(['digest', '--json']);
    expect([code, JSON.parse(stdout).error.code]).toEqual([2, 'not-found']);
    expect(stderr).toContain('petri demo');
    expect(statSync(join(dir, 'state'), { throwIfNoEntry: false })).toBeUndefined();
  });

  test('a mistyped command or option gets a suggestion', async () => {
    expect(await run(['digets'])).toMatchObject({ code: 1, stderr: expect.stringContaining('Did you mean digest?') });
    expect(await run(['verify', 'head', '--sollo'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Did you mean --solo?'),
    });
  });

  test('too old a Node is told which version is needed', async () => {
    write({ 'old.cjs': "Object.defineProperty(process.versions, 'node', { value: '20.20.2' });" });
    const { code, stderr } = await start(['--help'], { env: { NODE_OPTIONS: '--require ./old.cjs' } }).done;
    expect([code, stderr]).toEqual([5, expect.stringContaining('needs Node 22.19 or later')]);
  });
});

describeCorpus("fsck of the original Petri's log", () => {
  test('gives 18 versions, and exits 3 naming the entry once a byte is changed', async () => {
    expect(await json(['fsck', corpusPath('petri-v1/log.jsonl')])).toMatchObject({
      ok: true,
      totals: { versions: 18, accepted: 4, rejected: 2, pending: 12 },
    });
    writeFileSync(
      join(dir, 'changed.jsonl'),
      corpusText('petri-v1/log.jsonl').replace('"deltaMedianBp":7000', '"deltaMedianBp":7001'),
    );
    expect(await run(['fsck', 'changed.jsonl'])).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('Entry 3:'),
    });
  });
});

describe('on a tree', () => {
  let tree;
  beforeAll(async () => {
    tree = await plant(hostAt((await open()).url));
  });

  test('an unchanged workspace is refused, and a blocked one fails its check but can be recorded', async () => {
    const folder = await workspace('broken');
    for (const command of ['check', 'submit'])
      expect(await run([command])).toMatchObject({ code: 4, stderr: expect.stringContaining('patch is empty') });
    write({ [`${folder}/harness/index.ts`]: indexFile(BODIES.typeError).contents });
    expect(await run(['check', folder])).toMatchObject({ code: 4, stdout: expect.stringContaining('error TS2345') });
    expect(await json(['submit', folder])).toMatchObject({
      number: 'n001',
      status: 'blocked',
      code: 'typecheck-failed',
    });
    expect((await run(['verify', 'n001'], { as: 'first' })).code).toBe(4);
    expect((await ok(['dead-ends'])).stdout).toMatch(/n001 \w{8} {2}blocked typecheck-failed/);
  });

  test('a version goes from a workspace to the head with two other keys', async () => {
    const folder = await workspace('second-reply', BODIES.win);
    const checked = await json(['check']);
    expect(checked).toMatchObject({ code: 'WIN', scoreBp: 10_000, signed: false });
    const { id, results, status } = await json(['submit', folder]);
    expect([results, status]).toEqual([checked.results, 'pending']);

    expect(await run(['verify', id])).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('author cannot verify'),
    });
    expect((await run(['verify', id, '--solo'])).code).toBe(4);
    const first = await ok(['verify', id.slice(0, 8), '--show'], { as: 'first' });
    expect(first.stdout).toMatch(/add-5 +--- +\+\+\+ +gained.*pending/s);
    expect(await json(['verify', id], { as: 'first' })).toMatchObject({
      status: 'pending',
      verifications: [{ counted: true }],
    });
    expect(await json(['verify', id], { as: 'second' })).toMatchObject({
      status: 'accepted',
      code: 'WIN',
      gained: 5,
      lost: 0,
      deltaBp: 8333,
    });
    expect((await ok(['tree'])).stdout).toMatch(
      /└ n002 \w{8} +accepted WIN +100% +\+83\.3 points +loop\/second-reply ← head/,
    );
  });

  test('the head can be shown, compared, run, gated and taken home', async () => {
    const shown = await ok(['show', 'head']);
    expect(shown.stdout).toMatch(/\+83\.3 points; 95% interval over tasks \+[\d.]+ to \+100; p = 0\.0625/);
    expect(shown.stderr).toMatch(/model-written samples/);
    expect(shown.stderr).not.toMatch(/Hedera|anchored/);
    expect((await ok(['diff', 'head'])).stdout).toContain('\n+  await ask();\n');
    expect((await ok(['run', 'root', '--tasks', 'add-2'])).stdout).toMatch(
      /Request.*x \+ 2.*Reply.*Code: solution\.js.*Tests: fail/s,
    );
    expect((await run(['evals', 'root', '--min-score', '1668'])).code).toBe(4);
    expect((await ok(['evals', 'head', '--min-score', '99.5%'])).stdout).toMatch(
      /^Score +100% against 16\.7% for n000/,
    );
    await ok(['checkout', 'head', 'my winner']);
    expect(readFileSync(join(dir, 'my winner/harness/index.ts'), 'utf8')).toBe(indexFile(BODIES.win).contents);
    expect(await json(['evals', 'my winner', '--against', 'root', '--min-score', '10000'])).toMatchObject({
      gained: 5,
      code: 'WIN',
    });
  });

  test("an author's escape codes never reach the terminal", async () => {
    const { id } = await tree.propose("// \u001b[2J\u009b\n  throw new Error('\\u001b]0;title\\u0007' + await ask());");
    for (const args of [
      ['show', id],
      ['diff', id],
      ['run', id],
      ['show', id, '--json'],
    ]) {
      expect((await ok(args)).stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
    }
  });

  test('the log that it prints passes fsck as a file, as the tree does', async () => {
    writeFileSync(join(dir, 'log.jsonl'), (await ok(['log'])).stdout);
    const { head, entries, totals } = await json(['fsck']);
    expect(await json(['fsck', 'log.jsonl'])).toMatchObject({ ok: true, head, entries, totals });
    expect(await json(['log'])).toHaveLength(entries);
  });

  test('init makes no tree from a blocked harness, warns of a tiny bench, and never takes a name twice', async () => {
    write({
      'bad/index.ts': indexFile(BODIES.typeError).contents,
      'tiny/one/task.json': JSON.stringify({
        id: 'one',
        title: 'One',
        exports: ['one'],
        signatures: ['one()'],
        format: 'script',
      }),
      'tiny/one/PROMPT.md': 'Return 1.',
      'tiny/one/test.js': 'console.assert(one() === 1);',
    });
    expect(await run(['init', 'mine', '--bench', 'tiny', '--harness', 'bad'])).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('TS2345'),
    });
    expect((await json(['trees'])).trees).toHaveLength(1);
    const made = await ok(['init', 'mine', '--bench', 'tiny', '--json']);
    expect(JSON.parse(made.stdout)).toMatchObject({
      tree: 'mine',
      root: expect.stringMatching(/^\w{64}$/),
      code: 'NOT_SCORED',
    });
    expect(made.stderr).toContain('too small for any win');
    expect((await run(['init', 'mine', '--bench', 'tiny'])).code).toBe(4);
    expect((await json(['tree'])).tree).toBe('mine');
  });
});
