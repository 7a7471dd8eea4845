import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { refusal } from '../testing/task-files.ts';
import { decodeRecords } from './decode.ts';
import { readRecords } from './records.ts';

/** Written by pyarrow. */
const parquet = (codec) => readFileSync(new URL(`../testing/rows.${codec}.parquet`, import.meta.url));

it.each(['snappy', 'zstd'])('reads each row of a %s Parquet file as a record', async (codec) => {
  expect(readRecords(await decodeRecords(parquet(codec), 'f'), 'f')).toEqual([
    {
      line: 1,
      value: {
        task_id: 2,
        text: 'Add one.',
        code: 'def inc(n): return n + 1',
        test_list: ['assert inc(1) == 2', 'assert inc(2) == 3'],
      },
    },
    { line: 2, value: { task_id: 3, text: 'Négate.', code: null, test_list: [] } },
  ]);
});

it('names a Parquet file that was cut short', async () => {
  expect(await refusal(() => decodeRecords(parquet('snappy').subarray(0, 400), 'f'))).toContain(
    'f is a damaged or incomplete Parquet file',
  );
});

it('names a Git LFS pointer for what it is', async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 12345\n`;
  expect(await refusal(() => readRecords(pointer, 'f'))).toContain('f is a Git LFS pointer');
});
