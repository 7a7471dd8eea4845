// The docs' commands, run as they are shown. Other tests run those of the agent's guide and the two worked examples.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { startMessagesApi } from '../../bench/testing/messages-api.ts';
import { readBench } from '../../cli/files/folders.ts';
import { packagePath } from '../../cli/files/package.ts';
import { scratchCli } from '../kits/cli.ts';
import { blocksOf } from '../kits/docs.ts';

const launcher = { program: [process.execPath, packagePath('scripts/launch.js')] };

describe('from the README on', () => {
  const { dir, start, shell, write } = scratchCli();
  const [setUp, walk] = blocksOf('README.md');
  let server;

  test('npm run demo builds the sample tree, and npm start serves it under wrangler dev', async () => {
    expect(setUp.match(/^npm[\w ]*\w/gm)).toEqual(['npm run demo', 'npm start', 'npm test']);
    expect((await shell('npm run demo', { cwd: packagePath('') })).stdout).toContain('# PETRI DIGEST petri-main');
    server = start(['scripts/start.ts', '--port', '0'], launcher);
    const [, url] = await server.sees(/The sample tree is at (\S+)/);
    expect(await (await fetch(url)).text()).toContain('model-written samples');
  });

  test('a newcomer writes a version that is accepted', async () => {
    // The commands run beside the checkout and not in it, so that they leave no workspace there.
    write({
      'package.json': JSON.stringify({ scripts: { petri: `node "${packagePath('scripts/launch.js')}" bin/petri.js` } }),
    });
    expect((await shell(walk)).stdout).toMatch(/n011 \w+ +accepted WIN/);
  });

  test.each([
    ['cli', /# PETRI DIGEST/],
    ['trust', /^ok: /m],
    ['verifier', /accepted WIN/],
    ['backups', /head n011 6500bp/],
  ])('the commands in docs/%s.md work', async (doc, shows) => {
    expect((await shell(blocksOf(`docs/${doc}.md`).join('\n'))).stdout).toMatch(shows);
  });

  test('the tree is anchored to the local stand-in', async () => {
    await server.stop();
    const standIn = start(['scripts/hedera-local.ts'], launcher);
    await standIn.sees(/HEDERA_MIRROR_URL=.*\n/);
    write({ 'hedera.env': standIn.output.stdout });
    const [, commands] = blocksOf('docs/hedera.md', ['sh', 'text']);
    await shell(commands.replace('/tmp/hedera.env', join(dir, 'hedera.env')));
    expect((await shell('petri show head')).stdout).toMatch(/Anchor +Hedera #\d/);
  });
});

describe("the owner's guide", () => {
  const { dir, shell, serve, json } = scratchCli();
  const project = { cwd: join(dir, 'my-project'), env: {} };
  let api;
  afterAll(() => api?.stop());

  const PROPOSAL = `\`\`\`json
{"area": "prompt", "motif": "take-care", "hypothesis": "Asking for care passes more tasks."}
\`\`\`
<file path="harness/index.ts">
import type { HarnessContext, Solution, TaskView } from './contract.js';

export async function solve(task: TaskView, ctx: HarnessContext): Promise<Solution> {
  const { text } = await ctx.model.complete({ messages: [{ role: 'user', content: 'Take care. ' + task.prompt }] });
  return { files: [{ path: task.entryFile, contents: text }] };
}
</file>`;

  test('goes from a new project to an accepted version, a held-out check, a checkout and a gate', async () => {
    const tasks = await readBench(packagePath('bench/tasks'));
    // The stand-in solves a task only when it is asked to take care.
    api = await startMessagesApi(({ prompt }) => {
      if (prompt.includes('PETRI DIGEST')) return PROPOSAL;
      return prompt.startsWith('Take care.')
        ? tasks.find(({ task }) => prompt.endsWith(task.prompt)).reference[0].contents
        : 'No.';
    });
    project.env = { ANTHROPIC_BASE_URL: api.url };
    await serve();

    const [first, ...rest] = blocksOf('docs/owner.md', ['sh', 'text']);
    await shell(first);
    let output = '';
    for (const block of rest) {
      output += (await shell(block, project)).stdout;
      if (block.includes('--dir idea')) appendFileSync(join(project.cwd, 'idea/harness/index.ts'), '// My idea.\n');
    }
    expect(output).toMatch(/Gained +5: /);
    expect(await json(['show', 'head', '--tree', 'my-tree'])).toMatchObject({ code: 'WIN', scoreBp: 10_000 });
    expect(await json(['show', 'root', '--tree', 'my-tree-2'])).toMatchObject({ scoreBp: 10_000 });
  });
});
