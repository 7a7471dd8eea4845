// Usage: node tests/golden/format-1/make.js CHECKOUT, where CHECKOUT is a built clone of the release f5598e7.
// Every line of Petri that this runs is that release's.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';

const checkout = resolve(process.argv[2]);
const released = (path) => import(join(checkout, path));
const { openStateFolder } = await released('cli/local/state-folder.ts');
const { draftVersion } = await released('tree/submission.ts');
const { everyRun, reportOn } = await released('worker/api/testing/reports.ts');
const kit = await released('worker/testing/kit.ts');
const { addReplies, addTasks, BODIES, CONTRACT, indexFile, keyNamed } = kit;

const tree = 'golden';
const here = (name) => join(import.meta.dirname, name);
const scratch = mkdtempSync(join(tmpdir(), 'petri-'));
const state = join(scratch, 'state');
const run = promisify(execFile);

async function petri(...args) {
  const env = { PETRI_HOME: join(scratch, 'home'), PETRI_STATE: state };
  return (await run(process.execPath, [join(checkout, 'bin/petri.js'), ...args], { env })).stdout;
}

async function withServer(settings, work) {
  Object.assign(process.env, kit.OPEN_SETTINGS, settings);
  const server = await openStateFolder(state);
  await work(kit.hostAt(server.url)).finally(server.stop);
}

async function grow(host) {
  const { client } = host;
  // The first reply is right for two tasks of eight, and the second for all.
  const text = (n, _run, repeat) => `function add(x) { return x + ${n < 2 || repeat > 0 ? n : 0}; }`;
  const plan = { tree, tasks: addTasks(8), replies: addReplies({ tasks: 8, text }), policy: { fuel: 1e8 } };
  const { root, owner, settings, propose, verify } = await kit.plant(host, plan);
  const settle = async (motif, body, fields) => verify((await propose(body, { motif, ...fields })).id);

  await verify('root');
  const win = await settle('win', BODIES.win);
  const onlyWhenNeeded = "if (task.taskId > 'add-1') await ask();\n  return done(await ask());";
  await settle('cheaper', onlyWhenNeeded, { parent: win.id, metric: 'tokens' });
  await settle('tie', BODIES.tie);
  const worse = await settle('regression', `// Ask once.\n  ${BODIES.root}`, { parent: win.id });
  await settle('undo', BODIES.win, { parent: worse.id });
  await verify((await propose(`// One key.\n  ${BODIES.win}`, { motif: 'one-key' })).id, ['first']);
  await propose(BODIES.notScored, { motif: 'not-scored' });

  const { id: node } = await propose(BODIES.notScored, { motif: 'withdrawn' });
  const author = await keyNamed('author');
  await client.append(author, { type: 'StatusChanged', tree, node, status: 'withdrawn', reason: '', verifiers: [] });

  const knowsTask3 = "if (task.taskId === 'add-3') return done('function add(x) { return x + 3; }');";
  for (const [motif, file] of [
    ['out-of-bounds', { ...CONTRACT, contents: `${CONTRACT.contents}// Wider.\n` }],
    ['too-large', indexFile(`${'//\n'.repeat(121)}${BODIES.root}`)],
    ['reads-env', indexFile('return done(String(process.env));')],
    ['no-solve', { path: 'harness/index.ts', contents: 'export const other = 1;\n' }],
    ['type-error', indexFile(BODIES.typeError)],
    ['leak', indexFile(`${knowsTask3}\n  ${BODIES.root}`)],
    ['endless', indexFile('for (;;) {}')],
  ])
    await propose('', { motif, files: [file] });

  // The client would refuse these as empty patches, so they are posted as entries.
  const saved = ({ path, contents }) => ({ path, contents: `\ufeff${contents.replaceAll('\n', '\r\n')}` });
  for (const [motif, files] of [
    ['crlf-copy', [CONTRACT, indexFile(BODIES.root)].map(saved)],
    ['crlf-index', [CONTRACT, saved(indexFile(BODIES.root))]],
  ]) {
    const place = { tree, bench: settings.bench, parent: root.id, author: author.pub };
    const { body, objects } = draftVersion(place, { area: 'loop', motif, hypothesis: 'Saved on Windows.' }, files);
    await client.append(author, body, objects);
    await client.checked(tree, body.node);
  }

  const verifiers = await Promise.all(['first', 'second', 'third'].map(async (name) => (await keyNamed(name)).pub));
  const keys = { ...settings.keys, verifiers: verifiers.toSorted() };
  await client.append(owner, { type: 'KeysChanged', tree, revision: 1, keys });
  const contested = await settle('contested', `// Contested.\n  ${BODIES.win}`);
  await client.append(await keyNamed('third'), ...(await reportOn(host, contested, everyRun('fail'))));

  // The server is stopped before it has checked this one.
  const idea = { parent: 'root', area: 'loop', motif: 'unchecked', hypothesis: 'The second reply is better.' };
  await client.propose(tree, author, { ...idea, files: [indexFile(`// Later.\n  ${BODIES.win}`)] });
}

async function exportAll({ client }) {
  writeFileSync(here('versions.json'), `${JSON.stringify(await client.versions(tree), undefined, 2)}\n`);
  console.log(await petri('export', here('export.jsonl')), await petri('fsck', '--rerun'), await petri('tree'));
}

rmSync(here('export.jsonl'), { force: true });
await withServer({}, grow);
// A server with another host key cannot sign a check, so the last version stays unchecked.
await withServer({ PETRI_HOST_KEY: kit.seedNamed('another host') }, exportAll);
await run('tar', ['-czf', here('state.tar.gz'), '--numeric-owner', 'state'], { cwd: scratch });
rmSync(scratch, { recursive: true });
