// `petri compare` on prompts and text tasks: its answer, what it keeps, and what it refuses.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../cli/files/package.ts';
import { chatFailure, startChatApi } from '../../model/testing/chat-api.ts';
import { compareDesk, doubles, sums, systemOf } from '../kits/compare.ts';
import { until } from '../kits/live.ts';

const { api, cli, env, args, run, json } = await compareDesk();

/** Right or wrong by the order in which requests arrive, so no two purchases of a slot need agree. */
const noisy = (request) => (api.requests.length % 3 === 0 ? 'no idea' : doubles(request));
const withoutCalls = ({ calls: _, ...result }) => result;

describe('the answer', () => {
  test('comes first, with both scores, the change, the cost and the tasks that moved', async () => {
    api.answer = (request) => ({
      text: doubles(request),
      usage: { prompt_tokens: systemOf(request).includes('4') ? 200 : 100, completion_tokens: 10 },
    });
    const { code, stdout, stderr } = await run('a.md b.md --price 10,50');
    expect(code).toBe(0);
    expect(stdout.split('\n')[0]).toMatch(
      /^B is better than A: b\.md scores 100% against 25% for a\.md, a change of \+75 points \(95% interval \+[\d.]+ to \+[\d.]+, p = 0\.\d+\), and a task costs \$0\.0025 against \$0\.0015 \(\+66\.7%\)\.$/,
    );
    expect(stdout).toMatch(/higher on 18 tasks, lower on 0 and the same on 6[\s\S]*2 +0% +100% +Double 1\n/);
    expect(stderr).toMatch(/^Estimate: 48 to 384 calls to openai:small, .* \(\$/);
  });

  test('as JSON has the numbers that programs read', async () => {
    const result = await json('a.md b.md --price 10,50');
    expect(result).toMatchObject({
      verdict: 'better',
      a: { score: 0.25, tokens: 720, costUsd: 0.0264, faults: 0 },
      b: { score: 1, tokens: 720 },
      ...{ change: 0.75, tasks: 24, trials: 48, calls: 48 },
    });
    expect(result.interval[0]).toBeGreaterThan(0);
    expect(result.p).toBeLessThan(0.05);
    expect(result.results[1]).toEqual({ taskId: '2', a: [0], b: [1] });
    expect(api.billed).toHaveLength(48);
  });

  test('needs no key and starts no ledger', async () => {
    await json('a.md b.md');
    expect(readdirSync(env.PETRI_STATE).sort()).toEqual(['.gitignore', 'compare']);
    expect(existsSync(join(cli.dir, 'home-me'))).toBe(false);
  });

  test('when undecided says how many tasks would decide it, and passes the gate', async () => {
    cli.write({ 'data.csv': sums(4) });
    const { code, stdout } = await run('b.md a.md --gate --runs 2');
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /^Undecided: .*\nAbout \d+ tasks like these would decide it, and there are 4\.\nWith fewer than 6/,
    );
  });

  test('counts refused trials beside the score', async () => {
    api.answer = (request) =>
      request.prompt.endsWith(' 0') && systemOf(request).includes('4')
        ? { text: '0', stopReason: 'refusal' }
        : doubles(request);
    const { b, summary } = await json('a.md b.md --runs 1');
    expect(b).toMatchObject({ faults: 1, score: 0.9583 });
    expect(summary).toMatch(/1 of B's 24 trials scored 0 .* refused/);
  });

  test('points to another scorer when nothing scored', async () => {
    api.answer = (request) => `It is ${doubles(request)}.`;
    expect((await json('a.md b.md --runs 1')).summary).toMatch(/Neither side scored.*--scorer contains/);
  });

  test('names the models when they are what differs', async () => {
    api.answer = (request) =>
      request.body.model === 'large' ? String(2 * /\d+/.exec(request.prompt)) : doubles(request);
    const { summary, sameRequests } = await json('a.md a.md --model-b openai:large');
    expect(summary).toMatch(
      /^B is better than A: a\.md on openai:large scores 100% against 25% for a\.md on openai:small/,
    );
    expect(sameRequests).toBe(false);
  });
});

describe('kept replies', () => {
  test('make asking again free, and A is paid for once however many Bs it meets', async () => {
    api.answer = noisy;
    const first = await json('a.md b.md --runs 1');
    const again = await run('a.md b.md --runs 1 --json');
    expect(JSON.parse(again.stdout)).toEqual({ ...first, calls: 0 });
    expect(again.stderr).toBe('');

    cli.write({ 'c.md': 'skill 3' });
    expect((await run('a.md c.md --runs 1')).stderr).toMatch(/Estimate: 24 calls .* 24 trials are kept already/);
    expect(api.billed).toHaveLength(72);
  });

  test('are scored again when the expected values, the scorer or the order of rows changes', async () => {
    await json('a.md b.md --runs 1');
    const [header, ...rows] = sums(24, () => 'idea').split('\n');
    cli.write({ 'data.csv': [header, ...rows.reverse()].join('\n') });
    expect(await json('a.md b.md --runs 1 --scorer contains')).toMatchObject({
      calls: 0,
      a: { score: 0.75 },
      b: { score: 0 },
    });
  });

  test('are shared by sides that send the same requests, which the answer says', async () => {
    api.answer = noisy;
    const { summary, calls, trials, change } = await json('b.md b.md');
    expect(summary).toContain('A and B are the same prompt, so they shared their replies');
    expect([calls, change]).toEqual([trials / 2, 0]);
  });

  test('never answer for the same model id at another server', async () => {
    await json('a.md b.md --runs 1');
    const other = await startChatApi(() => '0');
    onTestFinished(() => other.stop());
    const result = await json('a.md b.md --runs 1', { env: { OPENAI_BASE_URL: `${other.url}/v1` } });
    expect([result.calls, result.b.score]).toEqual([48, 0.0417]);
  });

  test('are left behind once the server gives another name', async () => {
    api.answer = () => ({ text: 'no idea', model: 'small-v1' });
    await json('a.md a.md --runs 1');
    api.reset((request) => ({ text: doubles(request), model: 'small-v2' }));
    const { stdout, stderr } = await run('a.md b.md --runs 1');
    expect(stderr).toContain('now answers for openai:small as "small-v2"');
    expect(stdout).toMatch(/100% against 25%[\s\S]*served as small-v2\. This paid for 48 calls/);
    expect(api.billed).toHaveLength(48);
    expect(await json('a.md b.md --runs 1')).toMatchObject({ calls: 0, a: { score: 0.25 } });
  });

  test('from a server that keeps changing its name give no answer, unless the names are allowed', async () => {
    api.answer = (request) => ({ text: doubles(request), model: systemOf(request).includes('4') ? 'big' : 'tiny' });
    const { code, stdout, stderr } = await run('a.md b.md --runs 1');
    expect([code, stdout]).toEqual([5, '']);
    expect((await json(`a.md b.md --runs 1 ${/--allow-served \w+/.exec(stderr)}`)).verdict).toBe('better');
  });

  test('survive the cap, which says how to go on', async () => {
    const stopped = await run('a.md b.md --max-tokens 16500');
    expect([stopped.code, stopped.stdout]).toEqual([4, '']);
    expect(stopped.stderr).toMatch(/Run this again to go on, with a higher --max-tokens/);
    const paid = api.billed.length;
    expect(paid).toBeGreaterThan(5);
    expect((await json('a.md b.md')).calls).toBe(48 - paid);
  });

  test.each([
    ['SIGINT', '', 0],
    ['SIGKILL', ' --fresh', 1],
  ])('survive %s%s', async (signal, flag, lost) => {
    const held = Promise.withResolvers();
    api.answer = async (request) => {
      if (api.requests.length === 11) await held.promise;
      return doubles(request);
    };
    const command = cli.start(args(`a.md b.md --concurrency 1${flag}`));
    await until(() => api.requests.length === 11);
    const ended = command.stop(signal);
    await (lost ? ended : command.sees(/Waiting to save 1 reply/));
    held.resolve();
    await ended;
    expect((await json(`a.md b.md${flag}`)).calls).toBe(48 - 11 + lost);
  });
});

describe('--fresh', () => {
  test('uses nothing kept and shares nothing, each time', async () => {
    await json('b.md b.md --runs 1');
    for (const _ of [1, 2]) {
      const { calls, summary } = await json('b.md b.md --runs 1 --fresh');
      expect([calls, summary.includes('any change is noise')]).toEqual([48, true]);
    }
  });

  test('leaves its replies for the next command to show again', async () => {
    await json('a.md b.md --runs 1');
    api.answer = () => '0';
    const fresh = await json('a.md b.md --runs 1 --fresh');
    expect(await json('a.md b.md --runs 1')).toEqual({ ...fresh, calls: 0 });
  });
});

test.each(['', ' --fresh'])('four shards%s, copied together, give what one run gives for nothing', async (flag) => {
  cli.write({ 'data.csv': sums(10), 'a.md': 'skill 2' });
  const line = `a.md b.md --runs 4${flag}`;
  const joined = `${env.PETRI_STATE}-joined`;
  let trials = 0;
  for (const shard of [1, 2, 3, 4]) {
    const state = `${env.PETRI_STATE}-${shard}`;
    const share = await json(`${line} --shard ${shard}/4`, { env: { PETRI_STATE: state } });
    expect(share).not.toHaveProperty('verdict');
    trials += share.trials;
    cpSync(state, joined, { recursive: true });
  }
  expect([trials, api.billed.length]).toEqual([80, 80]);
  const final = await json(line, { env: { PETRI_STATE: joined } });
  expect([final.calls, api.billed.length]).toEqual([0, 80]);
  expect(withoutCalls(final)).toEqual(withoutCalls(await json(line)));
});

describe('a fault that is not a side’s', () => {
  const grading = (grade) => (request) =>
    request.body.model === 'judge' ? grade(/GRADE-\w+/.exec(request.prompt), request) : doubles(request);
  const fair = grading((label, { prompt }) => `${label}: ${prompt.includes('no idea') ? 2 : 10}`);

  test("is an error when it is the provider's, and is not kept", async () => {
    api.answer = (request) =>
      request.prompt === 'Double 9' ? chatFailure(401, 'invalid_api_key', 'Bad key.') : doubles(request);
    const { code, stdout } = await run('a.md b.md');
    expect([code > 0, stdout]).toEqual([true, '']);
    api.answer = doubles;
    expect((await json('a.md b.md')).b.score).toBe(1);
    expect(api.billed).toHaveLength(48);
  });

  test("is an error when it is the judge's, and the answers are not bought again", async () => {
    cli.write({ 'data.csv': sums(8) });
    const line = 'a.md b.md --runs 1 --judge openai:judge';
    api.answer = grading(() => 'I would rather not.');
    const { code, stdout, stderr } = await run(line);
    expect([code, stdout]).toEqual([4, '']);
    expect(stderr).toMatch(/Estimate: 32 calls to openai:small and openai:judge[\s\S]*could not grade/);
    api.reset(fair);
    // Both sides gave the same answer to two of the tasks, and those are judged once.
    expect(await json(line)).toMatchObject({ a: { score: 0.4, tokens: 240 }, b: { score: 1 }, calls: 14 });
    expect((await json(line)).calls).toBe(0);
  });
});

test.each([
  ['a.md typo.md', 2, /typo\.md does not exist/],
  ['a.md data.csv', 1, /no prompt file.*--tasks/],
  ['a.md prompts', 1, /such as prompts\/one\.md/],
  ['a.md agent', 1, /needs either "run" or "agent"/],
  ['a.md job', 1, /Harbor job/],
  ['a.md b.md --tasks none.csv', 2, /none\.csv does not exist/],
  ['a.md b.md --expected answer', 1, /answer/],
  ['a.md b.md --scorer judge', 1, /--judge/],
  ['a.md b.md --scorer exact --judge openai:judge', 1, /Leave out --judge/],
  ['a.md b.md --model openai:one --model openai:two', 1, /--model-b openai:two/],
  ['a.md b.md --model llama3', 1, /Write openai:llama3/],
  ['root head', 2, /no tree here/],
  ['a.md b.md --max-usd 1', 1, /--price/],
  ['a.md b.md --shard 5/4', 1, /from 1 to N/],
  ['a.md b.md --shard 1/4 --gate', 1, /cannot be used with/],
  ['a.md b.md --report none/report.html', 2, /none, which does not exist/],
  ['a.md b.md --report prompts', 1, /prompts\/report\.html/],
  ['a.md b.md --report b.md', 4, /would overwrite b\.md/],
  ['a.md b.md --judge claude-sonnet-5', 5, /ANTHROPIC_API_KEY/],
])('compare %s is refused before anything is paid', async (line, code, message) => {
  cli.write({ 'prompts/one.md': '', 'agent/harness.json': '{}', 'job/config.json': '{}', 'job/result.json': '{}' });
  const result = await run(line, { env: { ANTHROPIC_BASE_URL: undefined } });
  expect([result.code, result.stdout, api.requests]).toEqual([code, '', []]);
  expect(result.stderr).toMatch(message);
});

describe('in a git repository', () => {
  const git = (cwd, ...words) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...words], {
      cwd,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  const LINE = 'main:prompt.md prompt.md --gate --markdown';

  /** Its branch `edit` makes the prompt worse. */
  function repository(name) {
    const cwd = join(cli.dir, name);
    cli.write({
      [`${name}/prompt.md`]: 'skill 4\n',
      [`${name}/data.csv`]: sums(24),
      [`${name}/sub/own.md`]: 'skill 4\n',
    });
    git(cwd, 'init', '-b', 'main');
    git(cwd, 'add', '-A');
    git(cwd, 'commit', '-m', 'Start');
    git(cwd, 'switch', '-c', 'edit');
    cli.write({ [`${name}/prompt.md`]: 'skill 1\n' });
    git(cwd, 'commit', '-am', 'Edit');
    return cwd;
  }

  test('the gate fails a worse prompt after printing the comment, and git sees nothing kept', async () => {
    const cwd = repository('gated');
    const { code, stdout } = await run(LINE, { cwd, env: { PETRI_STATE: undefined } });
    expect(code).toBe(4);
    expect(stdout).toMatch(/^\*\*B is worse than A:\*\* `prompt\.md` scores 25% against 100% for `main:prompt\.md`/);
    expect(stdout).toContain('-skill 4\n+skill 1');
    expect(existsSync(join(cwd, '.petri/compare'))).toBe(true);
    expect(git(cwd, 'status', '--porcelain')).toBe('');
    expect((await run('prompt.md main:prompt.md --gate', { cwd })).code).toBe(0);
  });

  test('a shallow checkout that lacks the ref is told a command that mends it', async () => {
    const cwd = join(cli.dir, 'ci');
    git(cli.dir, 'clone', '--depth=1', '--branch=edit', pathToFileURL(repository('origin')).href, cwd);
    const { code, stderr } = await run(LINE, { cwd });
    expect([code, api.requests]).toEqual([2, []]);
    git(cwd, .../`git (fetch .*?)`/.exec(stderr)[1].split(' '));
    expect((await run(LINE, { cwd })).stdout).toContain('B is worse');
  });

  test('a path counts from here or from the top, and one that is both is named as ambiguous', async () => {
    const top = repository('nested');
    const from = { cwd: join(top, 'sub') };
    const line = (side) => `${side} own.md --tasks ../data.csv --runs 1`;
    for (const side of ['main:own.md', 'main:sub/own.md', 'main:../prompt.md'])
      expect((await json(line(side), from)).a.score).toBe(1);
    cli.write({ 'nested/own.md': 'skill 0' });
    git(top, 'add', '-A');
    git(top, 'commit', '-m', 'Another');
    expect((await run(line('HEAD:own.md'), from)).stderr).toMatch(
      /HEAD:\.\/own\.md for the first, or HEAD:\.\.\/own\.md/,
    );
    expect((await run(line('main:none.md'), from)).stderr).toContain('main has no sub/none.md');
  });
});

test('the package exports it, and it prints nothing', async () => {
  mkdirSync(env.PETRI_STATE);
  const program = `import { compare, PetriError } from '${pathToFileURL(packagePath('dist/lib/index.js'))}';
    const notes = [];
    const options = { tasks: 'data.csv', model: 'openai:small', price: '10,50', report: 'lib.html' };
    const result = await compare('a.md', 'b.md', { ...options, onNote: (note) => notes.push(note) });
    const refusal = await compare('a.md', 'b.md', { ...options, price: 'free' }).catch((error) => error);
    console.log(JSON.stringify({ result, notes, code: refusal instanceof PetriError && refusal.code }));`;
  const { stdout, stderr } = await cli.run([], { program: [process.execPath, '--input-type=module', '-e', program] });
  expect(stderr).toBe('');
  const { result, notes, code } = JSON.parse(stdout);
  expect(result).toEqual({ ...(await json('a.md b.md --price 10,50')), calls: 48 });
  expect([notes.length, code]).toEqual([1, 'bad-input']);
  expect(readFileSync(join(cli.dir, 'lib.html'), 'utf8')).toContain('B is better than A');
});

test("`petri mcp` has it as a tool, and the server's cap holds over all calls", async () => {
  const mcp = new Client({ name: 'test', version: '1' });
  const server = [packagePath('bin/petri.js'), 'mcp', '--max-tokens', '18000'];
  await mcp.connect(
    new StdioClientTransport({ command: process.execPath, args: server, env, cwd: cli.dir, stderr: 'ignore' }),
  );
  onTestFinished(() => mcp.close());
  const call = (more) =>
    mcp.callTool({
      name: 'compare',
      arguments: { a: 'a.md', b: 'b.md', tasks: 'data.csv', model: 'openai:small', ...more },
    });
  expect((await call()).structuredContent).toMatchObject({ verdict: 'better', calls: 48 });
  const over = await call({ fresh: true, maxTokens: 1_000_000 });
  expect([over.isError, over.content[0].text]).toEqual([true, expect.stringContaining("This server's cap")]);
  expect(api.billed.length).toBeLessThan(70);
  expect((await call()).structuredContent.calls).toBe(0);
});
