import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { importProblems } from './imports.ts';

function problemsOf(files) {
  const dir = mkdtempSync(join(tmpdir(), 'petri-imports-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const others = [
    'worker/http/b.ts',
    'cli/files/b.ts',
    'scripts/b.ts',
    'tree/rules/b.ts',
    'tree/b.ts',
    'bench/evaluate/source/b.ts',
    'schema/task.ts',
  ];
  for (const [path, text] of [...others.map((other) => [other, 'export type X = 1;']), ...Object.entries(files)]) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  return importProblems(dir);
}

test.each([
  ['tree/rules/a.ts', "import { x } from '../../worker/http/b.ts';", 'tree-imports-only-earlier'],
  ['tree/rules/a.ts', "const x = await import('../../cli/files/b.ts');", 'tree-imports-only-earlier'],
  ['cli/files/a.ts', "export * from '../../scripts/b.ts';", 'cli-imports-only-earlier'],
  ['worker/ledger/a.ts', "import type { X } from '../http/b.ts';", 'worker/ledger-imports-only-earlier'],
  ['worker/ledger/a.tsx', "import type { X } from '../http/b.ts'; const p = (x: X) => <p />;", 'worker/ledger-imports'],
  ['tree/rules/a.ts', "import '../b.ts';", 'no-place'],
  ['schema/format1/a.ts', "import '../task.ts';", 'no-later-format'],
  ['bench/files/a.ts', "import fs from 'node:fs';", 'web-standard'],
  ['cli/files/a.ts', "import '../../bench/evaluate/source/b.ts';", 'never-their-sources'],
  ['harness/a.ts', "import { z } from 'zod';", 'only-its-own-files'],
])('%s may not say %s', async (path, source, why) => {
  expect(await problemsOf({ [path]: source })).toEqual([expect.stringContaining(why)]);
});

test('two files may not import each other, even for types', async () => {
  const files = { 'client/a.ts': "import type { B } from './b.ts';", 'client/b.ts': "import './a.ts';" };
  expect(await problemsOf(files)).toEqual([expect.stringContaining('no-cycle')]);
});

test('an import of an earlier folder or a package is allowed', async () => {
  expect(await problemsOf({ 'worker/db/a.ts': "import '../../tree/rules/b.ts'; import 'hono';" })).toEqual([]);
});
