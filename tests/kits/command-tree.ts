// Command trees through the real CLI: a shell agent, a stand-in model that is as good as its AGENTS.md says, and tasks
// in the shape of a repository's history.
import { afterAll } from 'vitest';
import { startScriptedModel } from '../agents/scripted-model.ts';
import { scratchCli } from './cli.ts';
import { hostAt } from './host.ts';
import { giveKeys, numbers } from './sealed.ts';

/** Asks the model for a command, runs it, tells the model what it printed, and prints that too. */
const AGENT = String.raw`#!/bin/sh
model=$(printenv PETRI_MODEL || echo own)
turn() { printf '{"role":"%s","content":"%s"}' "$1" "$2"; }
ask() {
  curl -sS $OPENAI_BASE_URL/chat/completions -d '{"model":"'$model'","messages":['"$1"']}' |
    sed 's/.*"content":"\([^"]*\)".*/\1/'
}
turns="$(turn system "$(head -n 1 $PETRI_HARNESS/AGENTS.md)"),$(turn user "$(head -n 1)")"
command=$(ask "$turns")
printed=$(sh -c "$command")
ask "$turns,$(turn assistant "$command"),$(turn user "It printed: $printed")" > /dev/null
echo "$printed"
`;

export const agentFiles = (dir, skill, manifest = {}) => ({
  [`${dir}/harness.json`]: JSON.stringify({ run: '$PETRI_HARNESS/agent.sh', ...manifest }),
  [`${dir}/agent.sh`]: AGENT,
  [`${dir}/AGENTS.md`]: `Work with skill ${skill}.\n`,
});

const fixOf = (n, mark) => `the-fix-of-step-${n}-${mark}`;

/**
 * Tasks as `bench mine` writes them: each starter holds the tests and the fixes of all the steps before it. `markOf`
 * gives a word that is in all that a step adds. Their ids are not in the history's order.
 */
export function historyTasks(dir, count, markOf = () => 'open', manifest = {}) {
  const testOf = (n) => [
    `test/${n}.sh`,
    `grep -qx ${fixOf(n, markOf(n))} lib/${n} || { echo Step ${n} is wrong, ${markOf(n)}.; exit 1; }\n`,
  ];
  const libOf = (n) => [`lib/${n}`, `${fixOf(n, markOf(n))}\n`];
  const files = numbers(count).flatMap((n) => {
    const under =
      (part) =>
      ([path, text]) => [`${part}/${path}`, text];
    return [
      [
        'task.json',
        JSON.stringify({ id: stepId(n, markOf(n)), format: 'command', test: `sh test/${n}.sh`, ...manifest }),
      ],
      ['PROMPT.md', `Do step ${n} ${markOf(n)}\n`],
      ...[['lib/README', 'A library.\n'], ...numbers(n).flatMap((before) => [testOf(before), libOf(before)])].map(
        under('starter'),
      ),
      under('tests')(testOf(n)),
      under('solution')(libOf(n)),
    ].map(under(`${dir}/${stepId(n, markOf(n))}`));
  });
  return Object.fromEntries(files);
}

export const stepId = (n, mark = 'open') => `${'qdmxa'[n % 5]}${n}-${mark}`;

/** Text tasks, whose answer is what the agent prints. */
export const stepTable = (steps, markOf = () => 'open') =>
  ['input,expected', ...steps.map((n) => `Say step ${n} ${markOf(n)},${fixOf(n, markOf(n))}`)].join('\n');

/** Under "skill N" it is right on N steps of every 4. As the model `judge` it gives a wrong answer 2 of 10. */
export function worksAtSkill({ body: { model, messages }, text }) {
  if (model === 'judge') {
    const [answer] = /<answer-\w+>.*<\/answer/.exec(text);
    return {
      say: `I read ${answer.split('\\n')[1]}. ${/GRADE-\w+:/.exec(text)} ${answer.includes('the-fix') ? 10 : 2}`,
    };
  }
  if (messages.length > 2) return { say: 'Done.' };
  const [, verb, n, mark] = /(Do|Say) step (\d+) (\w+)/.exec(messages[1].content) ?? [];
  const said = n % 4 < Number(/skill (\d)/.exec(messages[0].content)?.[1]) ? fixOf(n, mark) : `a-guess-${mark}`;
  return { say: verb === 'Do' ? `echo ${said} | tee lib/${n}` : `echo ${said}` };
}

/**
 * Call it at the top of a test file. The folder has `agent`, with skill 1. The users `me`, `first`, `second`, `author` and
 * `other` have the kit's keys. `me` works on the local ledger, and `far(name)` gives the options of a user on another
 * machine, with no model.
 */
export async function commandDesk() {
  const model = await startScriptedModel(worksAtSkill);
  afterAll(() => model.stop());
  const cli = scratchCli({ ...model.env, OPENAI_API_KEY: 'sk-proj-secret-9876543210' });
  await giveKeys(cli, ['me', 'first', 'second', 'author', 'other']);
  cli.write(agentFiles('agent', 1));
  const server = await cli.open();
  const { client } = hostAt(server.url);
  const words = (line) => (Array.isArray(line) ? line : line.split(' '));
  let workspaces = 0;

  /** Writes a workspace whose AGENTS.md has this skill, and gives its folder. */
  async function propose(tree, skill, options) {
    const dir = `work-${++workspaces}`;
    const idea = ['--area', 'prompt', '--motif', `idea-${workspaces}`, '--hypothesis', 'More skill passes more tasks.'];
    await cli.ok(['propose', '--tree', tree, '--dir', dir, ...idea, '--why-not-untested', 'It is a test.'], options);
    cli.write({ [`${dir}/harness/AGENTS.md`]: `Work with skill ${skill}.\n` });
    return dir;
  }

  return {
    model,
    cli,
    server,
    client,
    propose,
    run: (line, options) => cli.run(words(line), options),
    json: (line, options) => cli.json(words(line), options),
    far: (as, env) => ({
      as,
      env: {
        ...{ PETRI_URL: server.url, PETRI_STATE: `${cli.dir}/state-${as}` },
        ...{ OPENAI_BASE_URL: undefined, ANTHROPIC_BASE_URL: undefined, OPENAI_API_KEY: undefined, ...env },
      },
    }),
    /** How many trials the model has begun to answer since this was last asked. */
    paid: () =>
      model.requests.splice(0).filter(({ body }) => body.model !== 'judge' && body.messages.length === 2).length,
    /** A solo tree with a recorded root, on tasks that the caller has written. */
    async tree(name, options = '--bench tasks') {
      await cli.ok(words(`init ${name} --harness agent --model openai:small --solo --runs 1 ${options}`));
      return cli.json(['record', 'root', '--tree', name]);
    },
    /** Submits and records a child of the head. */
    child: async (tree, skill) => cli.json(['submit', await propose(tree, skill), '--mode', 'live']),
  };
}
