// Usage: node tests/golden/format-2/make.js, with the code of the commit that README.md names.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { packagePath } from '../../../cli/files/package.ts';
import { openStateFolder } from '../../../cli/local/state-folder.ts';
import { createTree, submitRoot } from '../../../client/owner.ts';
import { startMessagesApi } from '../../../model/testing/messages-api.ts';
import { everyRun, reportOn } from '../../api/reports.ts';
import { CONTRACT, hostAt, indexFile, keyNamed, OPEN_SETTINGS, seedNamed } from '../../kits/host.ts';
import { FIRST_SEALED, giveKeys, numbers, taskFolders } from '../../kits/sealed.ts';
import { AGENT_FILES, answer, index, TASKS } from './script.js';

const here = (name) => join(import.meta.dirname, name);
const scratch = mkdtempSync(join(tmpdir(), 'petri-'));
const api = await startMessagesApi(answer);
const run = promisify(execFile);
const owner = await keyNamed('owner');
const author = await keyNamed('author');

function write(files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(scratch, path)), { recursive: true });
    writeFileSync(join(scratch, path), text);
  }
}

async function petri(user, ...args) {
  const model = { ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: 'none' };
  const env = { ...model, PETRI_HOME: `home-${user}`, PETRI_STATE: 'state' };
  return (await run(process.execPath, [packagePath('bin/petri.js'), ...args], { cwd: scratch, env })).stdout;
}

async function withServer(hostName, work) {
  Object.assign(process.env, OPEN_SETTINGS, { PETRI_HOST_KEY: seedNamed(hostName) });
  const server = await openStateFolder(join(scratch, 'state'));
  await work(hostAt(server.url)).finally(server.stop);
}

function stepsOn(client, tree) {
  const submit = (motif, files, fields) => {
    const idea = { parent: 'root', area: 'loop', motif, hypothesis: 'This passes more tasks.', files };
    return client.propose(tree, author, { ...idea, whyNotUntested: 'A test.', contradicts: 'A test.', ...fields });
  };
  const propose = async (...args) => client.checked(tree, (await submit(...args)).id);
  const command = (user, ...args) => petri(user, ...args, '--tree', tree);
  async function record(...args) {
    const { id } = await propose(...args);
    await command('owner', 'record', id);
    return id;
  }
  async function verify(id, users = ['first', 'second']) {
    for (const user of users) await command(user, 'verify', id);
    return id;
  }
  return { submit, propose, command, record, verify, settle: async (...args) => verify(await record(...args)) };
}

async function growOpen(host) {
  const { client } = host;
  const tree = 'open';
  const { propose, command, record, verify, settle } = stepsOn(client, tree);
  const settings = await createTree(client, owner, {
    tree,
    tasks: TASKS,
    runs: 3,
    model: 'scripted',
    models: [{ role: 'small', model: 'scripted-small' }],
    prices: [
      { model: 'scripted', input: 3000, output: 15_000 },
      { model: 'scripted-small', input: 300, output: 1500 },
    ],
    policy: { marginBp: 1000, maxPBp: 2500, fuel: 2e8, patchFiles: 3 },
  });
  await submitRoot(client, owner, settings, [CONTRACT, index()]);
  await command('owner', 'record', 'root');
  await verify('root');

  const nicely = '2|3|4';
  const byAgent = '4|5|6|7';
  const both = { nicely, byAgent };
  const polite = await settle('polite', [index({ nicely })]);
  const agent = await settle('agent', [index({ byAgent }), ...AGENT_FILES]);
  const merge = await settle('merge', [index(both), ...AGENT_FILES], { parent: polite, merges: agent });
  await settle('cheaper', [index({ ...both, role: "'small'" })], { parent: merge, metric: 'tokens' });
  const worse = await settle('regression', [index()], { parent: merge });
  await settle('undo', [index({ ...both, first: '// Again.' })], { parent: worse });
  await verify(await record('too-long', [index({ first: "await ask('Long: ' + task.prompt).catch(() => '');" })]), [
    'first',
  ]);
  await command('stranger', 'replicate', agent);
  await command('stranger', 'replicate', polite, '--model', 'scripted-other');

  await propose('not-scored', [index({ first: "await ask('Unheard: ' + task.prompt);" })]);
  const { id: node } = await propose('withdrawn', [index({ first: "await ask('Unsaid: ' + task.prompt);" })]);
  await client.append(author, { type: 'StatusChanged', tree, node, status: 'withdrawn', reason: '', verifiers: [] });

  for (const [motif, file] of [
    ['out-of-bounds', { ...CONTRACT, contents: `${CONTRACT.contents}// Wider.\n` }],
    ['too-large', index({ first: '//\n'.repeat(121) })],
    ['reads-env', indexFile('return done(String(process.env));')],
    ['no-solve', { path: 'harness/index.ts', contents: 'export const other = 1;\n' }],
    ['type-error', indexFile('return done(1);')],
    ['leak', index({ first: "if (task.taskId === 'add-3') return done('function add(x) { return x + 3; }');" })],
    ['endless', indexFile('for (;;) {}')],
  ])
    await propose(motif, [file]);

  const verifiers = await Promise.all(['first', 'second', 'third'].map(async (name) => (await keyNamed(name)).pub));
  await command('owner', 'keys', 'add', '--verifier', ...verifiers);
  const contested = await client.version(tree, await settle('contested', [index({ nicely: '2|3' })]));
  await client.append(await keyNamed('third'), ...(await reportOn(host, contested, everyRun('fail'))));
  await client.append(await keyNamed('host'), { type: 'TopicBound', tree, network: 'local', topic: '0.0.7' });
}

async function growSealed({ client }) {
  write({ ...taskFolders('sealed', numbers(6, FIRST_SEALED)), 'harness/index.ts': index().contents });
  const sealing = ['--sealed', 'sealed', '--sealed-runs', '1', '--looks', '3'];
  await petri('owner', 'succeed', 'sealed', '--tree', 'open', '--harness', 'harness', ...sealing);
  const { command, record, verify } = stepsOn(client, 'sealed');
  await verify('root');
  const candidates = [];
  for (const nicely of ['\\d+', '\\d', '[2-6]', '[2-5]']) candidates.push(await record('polite', [index({ nicely })]));
  const [general, overfitted, abandoned] = candidates;
  for (const id of [general, overfitted]) {
    await command('owner', 'confirm', id);
    await verify(id);
  }
  await command('owner', 'confirm', abandoned);
  await command('owner', 'confirm', abandoned, '--abandon');
  await command('owner', 'reveal', '--close');
}

async function exportAll({ client }) {
  for (const tree of ['open', 'sealed']) {
    rmSync(here(`${tree}.jsonl`), { force: true });
    const { command } = stepsOn(client, tree);
    writeFileSync(here(`${tree}.json`), `${JSON.stringify(await client.versions(tree))}\n`);
    await command('stranger', 'export', here(`${tree}.jsonl`));
    console.log(await command('stranger', 'fsck', '--rerun'), await command('stranger', 'tree'));
  }
}

try {
  await giveKeys({ write }, ['owner', 'first', 'second', 'stranger']);
  await withServer('host', async (host) => {
    await growOpen(host);
    await growSealed(host);
    // The server is stopped before it has checked this one.
    await stepsOn(host.client, 'open').submit('unchecked', [index({ nicely: '3|4' })]);
  });
  // A server with another host key cannot sign a check, so that version stays unchecked.
  await withServer('another host', exportAll);
  await run('tar', ['-czf', here('state.tar.gz'), '--numeric-owner', 'state'], { cwd: scratch });
} finally {
  await api.stop();
  rmSync(scratch, { recursive: true });
}
