import { expect, test } from 'vitest';
import { TreeFile } from '../../cli/backup/read.ts';
import { rerunChecks } from '../../verifier/rerun-checks.ts';
import { RUNTIMES, useHost } from '../api/runtimes.ts';
import { EXPORT } from './format-1/files.ts';

const host = useHost(RUNTIMES.Deno);

test("Deno's engine 1 gives every check of the golden export as the first release did on workerd", async () => {
  const again = await TreeFile.read(EXPORT, async (file) =>
    rerunChecks((await file.audit()).state, file.source, host.sandbox),
  );
  expect(again).toEqual({ checks: 19, replications: 0, replayed: 0, unreplayed: [], problems: [] });
});
