import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { scratchCli } from '../tests/kits/cli.ts';
import { tryLock } from './lock.ts';

const { dir } = scratchCli();

test('a lock is kept through a garbage collection, even when its holder drops the way to release it', async () => {
  const isFree = () => tryLock(join(dir, 'lock')) !== undefined;
  expect(isFree()).toBe(true);
  await setImmediate();
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  await setImmediate();
  expect(isFree()).toBe(false);
});
