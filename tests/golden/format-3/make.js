// Usage: node tests/golden/format-3/make.js, with the code of the commit that README.md names.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { packagePath } from '../../../cli/files/package.ts';
import { openStateFolder } from '../../../cli/local/state-folder.ts';
import { startScriptedModel } from '../../agents/scripted-model.ts';
import { agentFiles, historyTasks, worksAtSkill } from '../../kits/command-tree.ts';
import { hostAt, indexFile, keyNamed, OPEN_SETTINGS, seedNamed } from '../../kits/host.ts';
import { giveKeys, numbers, reply, taskFolders } from '../../kits/sealed.ts';

const here = (name) => join(import.meta.dirname, name);
const scratch = mkdtempSync(join(tmpdir(), 'petri-'));
const run = promisify(execFile);

/** Under "skill N" it is right on N tasks of every 4. As the judge it gives a wrong answer 4 of 10. */
function answer(request) {
  const { body, text } = request;
  if (body.model === 'grader') {
    const isRight = /<answer-\w+>\\n\d/.test(text);
    return { say: `I read it.\n${/GRADE-\w+:/.exec(text)} ${isRight ? 10 : 4}` };
  }
  const [, verb, n] = /(Double|x \+) (\d+)/.exec(text) ?? [];
  if (!verb) return worksAtSkill(request);
  const isRight = n % 4 < Number(/skill (\d)/.exec(text)[1]);
  return { say: verb === 'Double' ? (isRight ? `${2 * n}` : 'About twice that.') : reply(n, isRight) };
}
const model = await startScriptedModel(answer);

function write(files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(scratch, path)), { recursive: true });
    writeFileSync(join(scratch, path), text);
  }
}

async function petri(user, line) {
  const env = { ...model.env, PATH: process.env.PATH, PETRI_HOME: `home-${user}`, PETRI_STATE: 'state' };
  const args = [packagePath('bin/petri.js'), ...line.split(' ').map((word) => word.replaceAll('~', ' '))];
  return (await run(process.execPath, args, { cwd: scratch, env })).stdout;
}

const keyOf = async (name) => (await keyNamed(name)).pub;
const SEALING = '--sealed-runs 1 --looks 2';

/** Each tree gets a root of skill 1, a child of skill 2 that its tasks cannot decide, and one of skill 4 that wins. */
async function grow(tree, init, filesOf) {
  const command = (user, line) => petri(user, `${line} --tree ${tree}`);
  const consent = tree === 'commands' ? ' --run-commands' : '';
  const verify = async (id) => {
    for (const user of ['first', 'second']) await command(user, `verify ${id}${consent}`);
  };
  await petri('owner', `init ${tree} --model openai:small --price 3,15 ${init}`);
  await command('owner', `keys add --verifier ${await keyOf('first')} ${await keyOf('second')}`);
  await command('owner', 'record root');
  await verify('root');
  for (const [i, skill] of [2, 4].entries()) {
    const dir = `${tree}-${skill}`;
    const idea = `--area prompt --motif skill-${skill} --hypothesis More~skill~passes~more~tasks.`;
    await command('owner', `propose --parent root --dir ${dir} ${idea}`);
    write(filesOf(`${dir}/harness`, skill));
    await petri('owner', `submit ${dir} --mode live`);
    if (init.includes(SEALING)) await command('owner', `confirm n00${i + 1}`);
    await verify(`n00${i + 1}`);
  }
  await command('first', `replicate n002${consent}`);
  if (init.includes(SEALING)) await command('owner', 'reveal --close');
}

const wasmFiles = (dir, skill) => ({
  [`${dir}/index.ts`]: indexFile(`return done(await ask('Work with skill ${skill}. ' + task.prompt));`).contents,
});
const promptFiles = (dir, skill) => ({ [`${dir}/prompt.md`]: `Work with skill ${skill}.\n` });
const doubling = (steps) => ['id,input,expected', ...steps.map((n) => `d${n},Double ${n},${2 * n}`)].join('\n');

try {
  await giveKeys({ write }, ['owner', 'first', 'second']);
  write({
    ...wasmFiles('wasm', 1),
    ...taskFolders('code', numbers(8)),
    ...promptFiles('prompt', 1),
    'shown.csv': doubling(numbers(6)),
    'hidden.csv': doubling(numbers(8, 100)),
    ...agentFiles('agent', 1),
    ...historyTasks('steps', 18),
  });
  Object.assign(process.env, OPEN_SETTINGS, { PETRI_HOST_KEY: seedNamed('host') });
  const server = await openStateFolder(join(scratch, 'state'), { serving: true });
  try {
    await grow('wasm', '--harness wasm --bench code --public --runs 2', wasmFiles);
    const judged = '--scorer judge --judge openai:grader';
    await grow(
      'prompts',
      `--harness prompt/prompt.md --bench shown.csv --sealed hidden.csv --runs 1 ${judged} ${SEALING}`,
      promptFiles,
    );
    await petri('owner', 'bench split steps --out shown --sealed hidden');
    await grow('commands', `--harness agent --bench shown --sealed hidden --runs 1 ${SEALING}`, agentFiles);
    for (const tree of ['wasm', 'prompts', 'commands']) {
      rmSync(here(`${tree}.jsonl`), { force: true });
      writeFileSync(here(`${tree}.json`), `${JSON.stringify(await hostAt(server.url).client.versions(tree))}\n`);
      await petri('first', `export ${here(`${tree}.jsonl`)} --tree ${tree}`);
      console.log(await petri('first', `tree --tree ${tree}`));
    }
  } finally {
    await server.stop();
  }
  await run('tar', ['-czf', here('state.tar.gz'), '--numeric-owner', 'state'], { cwd: scratch });
} finally {
  await model.stop();
  rmSync(scratch, { recursive: true });
}
