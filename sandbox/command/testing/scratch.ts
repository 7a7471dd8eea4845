// Scratch folders and files for the tests of commands.
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { filesOf } from '../../../schema/command-task.ts';

export const entries = (texts) =>
  Object.entries(texts).map(([path, text]) => ({
    kind: 'text',
    path,
    mode: text.startsWith('#!') ? 0o755 : 0o644,
    text,
  }));

export const files = (texts) => filesOf(entries(texts));

export function scratch(texts = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'box-')));
  for (const { path, text, mode } of entries(texts)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text, { mode });
  }
  return dir;
}
