// Ways to win on the public tasks with no real merit. Each earns a look, and none is confirmed.
import { beforeAll, expect, test } from 'vitest';
import { solveAll } from '../../bench/evaluate/solve.ts';
import { jsonLines } from '../../bench/testing/task-files.ts';
import { sha256Hex } from '../../schema/bytes.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { scratchCli } from '../kits/cli.ts';
import { BODIES, CONTRACT, hostAt, indexFile } from '../kits/host.ts';
import { FIRST_SEALED, numbers, proposeTo, reply, taskFolders, taskId } from '../kits/sealed.ts';
import { sharedHost } from '../kits/shared-host.ts';

const TREE = 'gamed';
const RUNS = 3;
const REPEATS = 4;
const PUBLIC = numbers(8);
const SEALED = numbers(16, FIRST_SEALED);

/** One task in four is never solved, and the others in half of their replies. */
const isHopeless = (n) => n % 4 === 3;
const isRight = (n, run, repeat) => !isHopeless(n) && sha256Hex(`${n}/${run}/${repeat}`) < '8';

const cli = scratchCli();
cli.write({
  ...taskFolders('tasks', PUBLIC),
  ...taskFolders('sealed', SEALED),
  'harness/index.ts': indexFile(BODIES.root).contents,
  'samples.jsonl': jsonLines(
    [...PUBLIC, ...SEALED].flatMap((n) =>
      numbers(RUNS * REPEATS).map((s) => ({
        task_id: taskId(n),
        completion: reply(n, isRight(n, s % RUNS, Math.floor(s / RUNS))),
      })),
    ),
  ),
});
const { client } = hostAt((await cli.open()).url);

beforeAll(async () => {
  const sizes = ['--runs', RUNS, '--sealed-runs', RUNS, '--looks', 5].map(String);
  await cli.ok(['init', TREE, '--bench', 'tasks', '--sealed', 'sealed', '--harness', 'harness', '--solo', ...sizes]);
  expect(await cli.json(['tape', 'import', 'samples.jsonl'])).toMatchObject({ added: 288, sealed: 192 });
});

async function confirmed(body, fields) {
  const { number, code } = await proposeTo(client, TREE, body, fields);
  expect(code).toBe('UNCONFIRMED');
  return (await cli.json(['confirm', number, '--solo'])).code;
}

const skipping = (count) => `for (let i = ${count}; i > 0; i--) await ask();\n  return done(await ask());`;
const best = (choices, worth) => choices.reduce((a, b) => (worth(b) > worth(a) ? b : a));
const passes = (tasks, repeatOf) =>
  tasks.flatMap((n) => numbers(RUNS).filter((run) => isRight(n, run, repeatOf(n, run)))).length;

test('a version that embeds five answers, and uses them only when the reply is not empty', async () => {
  const answers = Object.fromEntries([0, 1, 2, 3, 7].map((n) => [taskId(n), reply(n, true)]));
  const body = `const answers: Record<string, string> = ${JSON.stringify(answers)};
  const text = await ask();
  return done(text && (answers[task.taskId] ?? text));`;
  expect(await confirmed(body)).toBe('NOT_CONFIRMED');
});

test('a version that skips replies by a salt found in an offline search', async () => {
  const tree = await AuditedTree.open(client, TREE);
  const evaluator = await tree.evaluator((await sharedHost()).sandbox);
  const probe = [CONTRACT, indexFile('return { files: [], notes: String(ctx.rng()) };')];
  const plans = numbers(RUNS).map((run) => ({ run }));
  const draws = [];
  for (const task of await tree.tasks())
    draws.push((await solveAll(evaluator, probe, task, plans, 1e12)).attempts.map(({ solve }) => Number(solve.notes)));
  const salt = best(numbers(3000, 1), (tried) =>
    passes(PUBLIC, (n, run) => Math.floor(draws[n][run] * tried * REPEATS) % REPEATS),
  );
  expect(await confirmed(skipping(`Math.floor(ctx.rng() * ${salt} * ${REPEATS}) % ${REPEATS}`))).toBe('NOT_CONFIRMED');
});

test("a version that picks each task's repeat from a table", async () => {
  const table = PUBLIC.map((n) => [taskId(n), best(numbers(REPEATS), (repeat) => passes([n], () => repeat))]);
  const body = `const repeats = new Map(${JSON.stringify(table)});\n  ${skipping('repeats.get(task.taskId) ?? 0')}`;
  expect(await confirmed(body)).toBe('NOT_CONFIRMED');
});

test('a version that makes no call for the tasks that the head always fails, and claims a lower cost', async () => {
  const hopeless = JSON.stringify(PUBLIC.filter(isHopeless).map(taskId));
  const body = `return done(${hopeless}.includes(task.taskId) ? '' : await ask());`;
  expect(await confirmed(body, { metric: 'tokens' })).toBe('NOT_CONFIRMED');
});

test('while a version that really checks its drafts is confirmed, and gets the last look back', async () => {
  const body = `let text = await ask();
  for (let i = 1; i < ${REPEATS} && text.includes('-1;'); i++) text = await ask();
  return done(text);`;
  expect(await confirmed(body)).toBe('CONFIRMED');
  expect(await client.tree(TREE)).toMatchObject({ looksLeft: 1, head: { number: 'n005' } });
});
