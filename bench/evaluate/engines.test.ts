import { expect, test } from 'vitest';
import * as frozen from '../../sandbox/engine2/evaluator.js';
import { harnessOf } from '../../sandbox/testing/jobs.ts';
import { patchLimits } from '../../schema/settings.ts';
import { NEWEST } from './engines.ts';
import { scripted } from './testing/scripted.ts';

test('the patch limits that a digest states are those that engine 2 applies', () => {
  for (const policy of [{}, { patchFiles: 9, patchLines: 1 }, { patchLines: 121 }, { patchLines: 4000 }])
    expect(patchLimits(policy)).toEqual(frozen.patchLimits(policy));
});

test.each([
  ['données', undefined],
  ['日本語/٣', undefined],
  ['𠮷', undefined],
  ['a×b', 'patch-out-of-bounds'],
  ['😀', 'patch-out-of-bounds'],
])('a name may hold the letters and digits of any script, so %s gives %s', async (name, blocked) => {
  const evaluator = scripted(undefined, { sandbox: { typecheck: async () => ({}) } });
  const fault = await NEWEST.SCORING.screen(evaluator, { harness: harnessOf('', '', { [name]: '' }) });
  expect(fault?.blocked).toBe(blocked);
});
