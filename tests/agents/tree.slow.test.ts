// The walk of docs/command-trees.md, with the real Codex on tasks that are mined from a real repository, against a
// scripted model. It installs Codex, so only `npm run test:agents` runs it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { scratchCli } from '../kits/cli.ts';
import { follow } from '../kits/docs.ts';
import { startScriptedModel } from './scripted-model.ts';

const ADVICE = 'Read the failing test before you change anything.';
const COMMITS = 12;

const functionOf = (n) => `times${n}() { echo $(($1 * ${n})); }`;

/** Without the advice it guesses, and is right one time in four. */
function works({ text, step }) {
  const n = Number(/times(\d+)/.exec(text)?.[1]);
  if (step === 0) return { say: 'I will look at the library.', run: 'ls lib' };
  if (step > 1) return { say: 'It is done.' };
  const body = text.includes(ADVICE) || n % 4 === 0 ? functionOf(n) : functionOf(n).replace('*', '+');
  return { say: 'I will add it.', run: `echo '${body}' > lib/times${n}.sh` };
}

const model = await startScriptedModel(works);
afterAll(() => model.stop());
const cli = scratchCli(model.env);

test.skipIf(process.env.AGENTS !== 'all')(
  'an AGENTS.md for Codex goes from init to checkout',
  { timeout: 1_800_000 },
  async () => {
    const commit = (message) =>
      cli.shell(`cd repo; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm '${message}'`);
    cli.write({ 'repo/lib/README.md': 'One file for each function.\n' });
    await cli.shell('git init -q repo');
    await commit('Start');
    for (let n = 11; n < 11 + COMMITS; n++) {
      cli.write({
        [`repo/lib/times${n}.sh`]: `${functionOf(n)}\n`,
        [`repo/tests/test_times${n}.sh`]: `. lib/times${n}.sh\n[ "$(times${n} 3)" = ${3 * n} ] || { echo "times${n} 3 is not ${3 * n}"; exit 1; }\n`,
      });
      await commit(`Add times${n}`);
    }
    cli.write({ 'agent/harness.json': '{ "agent": "codex" }\n', 'agent/AGENTS.md': 'Keep changes small.\n' });

    await follow('docs/command-trees.md', cli);
    const read = (path) => readFileSync(join(cli.dir, 'winner/harness', path), 'utf8');
    expect(read('AGENTS.md')).toContain(ADVICE);
    expect(JSON.parse(read('harness.json'))).toEqual({ agent: 'codex', version: expect.stringMatching(/^\d/) });
  },
);
