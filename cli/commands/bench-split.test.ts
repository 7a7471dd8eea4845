import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchCli } from '../../tests/kits/cli.ts';
import { numbers, taskFolders } from '../../tests/kits/sealed.ts';
import { readBench } from '../files/folders.ts';

const cli = scratchCli();
cli.write({ ...taskFolders('all/easy', numbers(20)), ...taskFolders('all/hard', numbers(10, 20)) });
const split = (out, sealed, ...flags) => ['bench', 'split', 'all', '--out', out, '--sealed', sealed, ...flags];
const tasksIn = async (dir) => (await readBench(join(cli.dir, dir))).map(({ task }) => task);

test('seals two thirds at random, changes no task, and says what they can show', async () => {
  expect(await cli.json(split('a', 'b'))).toMatchObject({
    tasks: 10,
    sealed: 20,
    smallestGainBp: 5700,
    callsPerLook: 320,
  });
  expect(new Set([...(await tasksIn('a')), ...(await tasksIn('b'))])).toEqual(new Set(await tasksIn('all')));
  expect((await cli.ok(split('c', 'd'))).stdout).toMatch(
    /about 57 points.*at most 320.*petri init NAME --harness \S+ --model \S+ --bench c --sealed d/s,
  );
  expect(await tasksIn('c')).not.toEqual(await tasksIn('a'));
});

test('says when there are too few tasks for any win', async () => {
  expect((await cli.ok(split('e', 'f', '--share', '25%'))).stdout).toMatch(/8 sealed tasks.*too few tasks for any win/);
});

test('writes nothing when a folder is full, or would hold another of the three', async () => {
  cli.write({ 'full/notes.txt': 'mine' });
  for (const folders of [
    ['g', 'full'],
    ['g', 'g/sealed'],
    ['g', './g'],
    ['all/g', 'h'],
  ])
    expect((await cli.run(split(...folders))).code).not.toBe(0);
  expect([existsSync(join(cli.dir, 'g')), readdirSync(join(cli.dir, 'all'))]).toEqual([false, ['easy', 'hard']]);
});
