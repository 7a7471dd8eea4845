import { expect, test, vi } from 'vitest';
import { cacheTypechecks, TYPECHECKS_KEPT } from './typecheck-cache.ts';

const job = (contents, path = 'harness/index.ts', engine = 2) => ({ engine, harness: [{ path, contents }] });

test('a harness is checked once by each engine, until enough others have been checked since', async () => {
  const check = vi.fn(async ({ harness }) => ({ fault: { evidence: JSON.stringify(harness) } }));
  const sandbox = cacheTypechecks({ typecheck: check });
  for (const asked of [job('a'), job('b'), job('a', 'harness/b.ts'), job('a', undefined, 1), job('a')]) {
    expect((await sandbox.typecheck(asked)).fault.evidence).toBe(JSON.stringify(asked.harness));
  }
  expect(check).toHaveBeenCalledTimes(4);
  for (let n = 0; n < TYPECHECKS_KEPT; n++) await sandbox.typecheck(job(String(n)));
  await sandbox.typecheck(job('a'));
  expect(check).toHaveBeenCalledTimes(5 + TYPECHECKS_KEPT);
});

test('a failure of the host is not remembered', async () => {
  const sandbox = cacheTypechecks({
    typecheck: vi.fn().mockRejectedValueOnce(new Error('died')).mockResolvedValue({}),
  });
  await expect(sandbox.typecheck(job('a'))).rejects.toThrow('died');
  expect(await sandbox.typecheck(job('a'))).toEqual({});
});
