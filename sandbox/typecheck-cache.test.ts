import { expect, test, vi } from 'vitest';
import { CHECKS_KEPT, rememberChecks } from './typecheck-cache.ts';

const job = (contents, path = 'harness/index.ts') => ({ harness: [{ path, contents }] });

test('a harness is checked once, until enough others have been checked since', async () => {
  const check = vi.fn(async ({ harness }) => ({ fault: { evidence: JSON.stringify(harness) } }));
  const sandbox = rememberChecks({ check });
  for (const asked of [job('a'), job('b'), job('a', 'harness/b.ts'), job('a')]) {
    expect((await sandbox.check(asked)).fault.evidence).toBe(JSON.stringify(asked.harness));
  }
  expect(check).toHaveBeenCalledTimes(3);
  for (let n = 0; n < CHECKS_KEPT; n++) await sandbox.check(job(String(n)));
  await sandbox.check(job('a'));
  expect(check).toHaveBeenCalledTimes(4 + CHECKS_KEPT);
});

test('a failure of the host is not remembered', async () => {
  const sandbox = rememberChecks({ check: vi.fn().mockRejectedValueOnce(new Error('died')).mockResolvedValue({}) });
  await expect(sandbox.check(job('a'))).rejects.toThrow('died');
  expect(await sandbox.check(job('a'))).toEqual({});
});
