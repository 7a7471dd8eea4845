// The commands of docs/owner.md, run as they are shown.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { readBench } from '../../cli/files/folders.ts';
import { packagePath } from '../../cli/files/package.ts';
import { startMessagesApi } from '../../model/testing/messages-api.ts';
import { scratchCli } from '../kits/cli.ts';
import { blocksOf } from '../kits/docs.ts';
import { FIRST_SEALED, numbers, taskFolders } from '../kits/sealed.ts';

describe("the owner's guide", () => {
  const { dir, shell, open, json, write } = scratchCli();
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

  test('goes from a new project to a confirmed version, a merge, a checkout, a gate and a successor', async () => {
    const tasks = await readBench(packagePath('bench/tasks'));
    // The stand-in solves a task only when it is asked to take care.
    api = await startMessagesApi(({ prompt }) => {
      if (prompt.includes('PETRI DIGEST')) return PROPOSAL;
      return prompt.startsWith('Take care.')
        ? tasks.find(({ task }) => prompt.endsWith(task.prompt)).reference[0].contents
        : 'No.';
    });
    project.env = { ANTHROPIC_BASE_URL: api.url };
    await open();

    const [first, ...rest] = blocksOf('docs/owner.md', ['sh', 'text']);
    await shell(first);
    write(taskFolders('my-project/fresh', numbers(14, FIRST_SEALED)));
    let output = '';
    for (const block of rest) {
      output += (await shell(block, project)).stdout;
      if (block.includes('--dir idea')) appendFileSync(join(project.cwd, 'idea/harness/prompt.ts'), '// My idea.\n');
    }
    expect(output).toMatch(/Gained +5: /);
    expect(await json(['show', 'head', '--tree', 'my-tree'])).toMatchObject({
      code: 'CONFIRMED',
      scoreBp: 10_000,
      confirmation: { gained: 10 },
    });
    expect(await json(['show', 'n003', '--tree', 'my-tree'])).toMatchObject({ mergesNumber: 'n002', scoreBp: 10_000 });
    expect(output).toContain('my-tree/n001 CONFIRMED | prompt / take-care');
    expect(output).toContain('The link to its predecessor, my-tree, holds.');
    expect(await json(['show', 'root', '--tree', 'my-tree-2'])).toMatchObject({ scoreBp: 10_000 });
  });
});
