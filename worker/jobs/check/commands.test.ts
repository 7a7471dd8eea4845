// The host's side of a command tree, with trials that are made up. It never opens one.
import { expect, test } from 'vitest';
import { harnessOf, plantCommands, tasks } from '../../ledger/testing/command-story.ts';
import { startRig, useRigClock } from '../../ledger/testing/rig.ts';

useRigClock();

const startTree = async (more) => plantCommands(await startRig(), more);

test('a version waits for all its trials, whether they come before it or after, and is then scored', async () => {
  const { rig, root, record, submit, replicate, settled } = await startTree();
  expect(await settled(root)).toMatchObject({ code: 'NOT_SCORED', found: { missing: 6 } });
  await record(harnessOf('Root'), false, tasks.slice(2));
  expect(await settled(root)).toMatchObject({ code: 'NOT_SCORED', found: { missing: 2 } });
  await record(harnessOf('Better'), true);
  expect((await settled(root)).check.tapes).toBe(1);
  await record(harnessOf('Root'), false, tasks.slice(0, 2));
  const { check } = await settled(root);
  const { failures } = JSON.parse(await rig.objects.get(check.evidence));
  expect(failures.map(({ failedRuns }) => failedRuns)).toEqual([1, 1, 1, 1, 1, 1]);

  const child = await submit(harnessOf('Better'));
  const won = (await settled(child)).check;
  expect(won).toMatchObject({ deltaMedianBp: 10_000, finding: { verdict: 'better' } });
  expect(JSON.parse(await rig.objects.get(won.evidence)).passes).toHaveLength(6);

  await replicate(child, false, harnessOf('Better'), false);
  await replicate(child, true, harnessOf('Root'), true);
  expect((await settled(child)).replications[0].check.score.deltaMedianBp).toBe(-10_000);
});

test("a patch that leaves the harness's folder is blocked", async () => {
  const { record, submit, settled, root } = await startTree();
  await record(harnessOf('Root'), false);
  await settled(root);
  expect((await settled(await submit(harnessOf('Out', '../AGENTS.md')))).code).toBe('patch-out-of-bounds');
});

test('only a command tree takes command tasks', async () => {
  await expect(startTree({})).rejects.toThrow('only a command can do it');
});
