import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchCli } from '../../tests/kits/cli.ts';
import { addTasks } from '../../tests/kits/host.ts';
import { BLOCK_BYTES, openSamples } from './samples.ts';

const { dir, write } = scratchCli();
const tasks = addTasks(2);
const records = Array.from({ length: 900 }, (_, i) => ({
  task_id: `add-${i % 2}`,
  solution: `${i} ${'é'.repeat(BLOCK_BYTES / 512)}`,
}));
const lines = records.map((record) => JSON.stringify(record));

async function blocksOf(contents) {
  write({ samples: contents });
  const file = await openSamples(join(dir, 'samples'), tasks);
  const blocks = await Array.fromAsync(file.blocks());
  expect(file.total).toBe(records.length);
  expect(blocks.flat().map(({ task, text }) => ({ task_id: task.id, solution: text }))).toEqual(records);
  return blocks;
}

test('a large file of JSON Lines is read in blocks, with no sample split or lost', async () => {
  const blocks = await blocksOf(`\ufeff${lines.join('\r\n\r\n')}`);
  expect(Math.max(...blocks.map((block) => block.length))).toBeLessThan(300);
});

test('a large array, and a large file in UTF-16, give the same samples', async () => {
  await blocksOf(JSON.stringify(records, undefined, 2));
  await blocksOf(Buffer.from(`\ufeff${lines.join('\n')}`, 'utf16le'));
});

test('a fault late in a large file is named by its line before any sample is given', async () => {
  await expect(blocksOf(lines.with(850, '{"task_id": "add-0"').join('\n'))).rejects.toThrow('line 851');
});
