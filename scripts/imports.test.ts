import { expect, test } from 'vitest';
import { importProblems } from './imports.ts';

test.each([
  ['tree/a.ts', "import { x } from '../worker/b.ts';", 'tree/ may not import from worker/'],
  ['tree/a.ts', "const x = await import('../cli/b.ts');", 'tree/ may not import from cli/'],
  ['cli/a.ts', "export * from '../scripts/b.ts';", 'cli/ may not import from scripts/'],
  ['bench/a.ts', "import fs from 'node:fs';", 'web-standard'],
  ['harness/a.ts', "import { z } from 'zod';", 'only siblings'],
])('%s may not say %s', (path, source, why) => {
  expect(importProblems(path, source)).toEqual([expect.stringContaining(why)]);
});

test('an import of an earlier folder or a package is allowed', () => {
  expect(importProblems('worker/x/a.ts', "import '../../tree/b.ts'; import 'hono';")).toEqual([]);
});
