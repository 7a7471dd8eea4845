// The README and every guide, followed to the letter. A scripted model stands in for the reader's.
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { packagePath } from '../../cli/files/package.ts';
import { scriptedReply, shellTaskFiles } from '../../fixtures/shell-tasks.ts';
import { startScriptedModel } from '../agents/scripted-model.ts';
import { expectStrangersRefused } from '../api/strangers.ts';
import { scratchCli } from '../kits/cli.ts';
import { blocksOf, follow } from '../kits/docs.ts';
import { copySampleTree } from '../kits/sample.ts';

const ticketFile = (name) => readFileSync(packagePath(`examples/tickets/${name}`), 'utf8');
const TICKETS = (ticketFile('tickets.csv') + ticketFile('sealed.csv')).split('\n').map((row) => row.split(','));

const PROPOSAL = `\`\`\`json
{"area": "prompt", "motif": "refunds-are-billing", "hypothesis": "Saying where refunds go sorts more tickets rightly."}
\`\`\`
<file path="harness/prompt.md">
${ticketFile('b.md')}Anything about a refund goes to billing.
</file>`;

const SHELL_FILES = Object.fromEntries(shellTaskFiles().map(({ path, contents }) => [path, contents]));
const SCRIPTS = [...new Set(Object.keys(SHELL_FILES).map((path) => path.split('/')[0]))];

/** Unless its prompt says otherwise, it answers a question with a sentence, and sends refunds to shipping. */
function sortsTickets(text) {
  const [input, expected] = TICKETS.find(([ticket]) => ticket !== 'input' && ticket && text.includes(ticket));
  const queue = /refund/i.test(input) && !text.includes('goes to billing') ? 'shipping' : expected;
  return input.endsWith('?') && !text.includes('nothing else') ? `This ticket belongs in ${queue}.` : queue;
}

/** It writes the demo's hasty fix, unless its AGENTS.md sends it through every example. */
function fixesScripts(messages) {
  const [{ content: system }, { content: prompt }] = messages;
  if (messages.length !== 4 || !system.includes('every example')) return scriptedReply(messages);
  const id = SCRIPTS.find((name) => prompt.includes(`${name}.sh`));
  return `\`\`\`sh\necho '${SHELL_FILES[`${id}/solution/${id}.sh`].trim()}' > ${id}.sh\n\`\`\``;
}

const model = await startScriptedModel(({ body, text }) => {
  if (text.includes('PETRI DIGEST')) return { say: PROPOSAL };
  return { say: text.includes('fenced code block') ? fixesScripts(body.messages) : sortsTickets(text) };
});
afterAll(() => model.stop());

/** A mined task is named by its commit, so the commits are the same in every run. */
const GIT = { GIT_CONFIG_GLOBAL: '/dev/null' };
for (const role of ['GIT_AUTHOR', 'GIT_COMMITTER']) {
  Object.assign(GIT, {
    [`${role}_NAME`]: 'Test',
    [`${role}_EMAIL`]: 'test@example.com',
    [`${role}_DATE`]: '1767225600 +0000',
  });
}

/** A reader's machine. Its clone has the real scripts and examples, and lies apart so that the checkout stays clean. */
function reader() {
  const cli = scratchCli({ ...model.env, ...GIT });
  const cwd = join(cli.dir, 'petri');
  mkdirSync(cwd);
  for (const name of ['examples', 'scripts', 'package.json']) symlinkSync(packagePath(name), join(cwd, name));
  return { ...cli, follow: (doc, options) => follow(doc, cli, { cwd, ...options }) };
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

describe('with a model', () => {
  const [prompts, agent, gate, owner] = [reader(), reader(), reader(), reader()];

  test('compare two prompts', () => prompts.follow('docs/guides/compare-prompts.md'));

  test('test an AGENTS.md', async () => {
    const cwd = join(agent.dir, 'my-repo');
    const commit = (subject) => agent.shell(`git init -qb main && git add . && git commit -qm '${subject}'`, { cwd });
    const script = (id, part) => [`my-repo/${id}.sh`, SHELL_FILES[`${id}/${part}/${id}.sh`]];
    agent.write(Object.fromEntries(SCRIPTS.map((id) => script(id, 'starter'))));
    await commit('Start');
    for (const id of SCRIPTS) {
      const check = [`my-repo/tests/test_${id}.sh`, SHELL_FILES[`${id}/tests/check.sh`]];
      agent.write(Object.fromEntries([script(id, 'solution'), check]));
      await commit(`Fix ${id}.sh`);
    }
    await agent.follow('docs/guides/test-agents-md.md', { cwd });
  });

  test("gate a pull request, and then run its workflow's command in a fresh clone", async () => {
    const guide = 'docs/guides/gate-a-pull-request.md';
    await gate.follow(guide);
    const [, command] = /run: >\s+npx --no -- (.*?)\n +env:/s.exec(blocksOf(guide, ['yaml'])[0]);
    const env = { GITHUB_BASE_REF: 'main', GITHUB_STEP_SUMMARY: join(gate.dir, 'summary.md') };
    const job = `git clone -q gated job && cd job && ${command.replace(/\s+/g, ' ')} || echo "exit code $?"`;
    expect((await gate.shell(job, { env })).stdout).toBe('exit code 4\n');
    expect(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8')).toContain('worse');
  });

  test('keep a tree', async () => {
    await owner.open();
    await owner.follow('docs/guides/keep-a-tree.md');
  });
});

describe('with no model', () => {
  const [newcomer, verifier, operator] = [reader(), reader(), reader()];

  test('the README, whose server answers this machine alone', async () => {
    await copySampleTree(newcomer);
    const port = await freePort();
    // This is `npm test`. The commands run in this process, as all tests' do.
    const edit = (commands) =>
      commands
        .replace(/^npm test.*/m, '')
        .replace(/^npm start/m, `npm start -- --port ${port}`)
        .replaceAll('npm run -s petri --', 'petri');
    await newcomer.follow('README.md', { edit });
    const url = `http://127.0.0.1:${port}`;
    expect(await (await fetch(`${url}/t/petri-main`)).text()).toContain('model-written samples');
    await expectStrangersRefused({ url });
  });

  test('verify a tree, and the examples of the CLI page', async () => {
    await copySampleTree(verifier);
    const server = await verifier.open();
    await verifier.follow('docs/guides/verify-a-tree.md');
    await verifier.follow('docs/cli.md');
    await server.stop();
  });

  test('audit a tree', async () => {
    const server = await verifier.open();
    // A server that is already running has no settings for Hedera.
    const edit = async (commands) => {
      if (commands.includes('hedera:local')) await server.stop();
      return commands;
    };
    await verifier.follow('docs/guides/audit-a-tree.md', { edit });
  });

  test('run a host', async () => {
    const port = await freePort();
    const edit = (commands) => commands.replaceAll('8787', port).replace(/petri serve$/m, `$& --port ${port}`);
    await operator.follow('docs/guides/run-a-host.md', { edit });
  });
});
