import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { refusal, taskFolder, toFiles } from '../../bench/testing/task-files.ts';
import { harnessId } from '../../schema/ids.ts';
import { readBench, readFolder, readHarness, readTextFile, writeFolder } from './folders.ts';

const scratch = mkdtempSync(join(tmpdir(), 'petri folders '));
afterAll(() => rmSync(scratch, { recursive: true }));

async function folderOf(files) {
  const dir = mkdtempSync(join(scratch, 'f'));
  await writeFolder(dir, files);
  return dir;
}

describe('reading', () => {
  it('passes over binary files and circular links in a bench', async () => {
    const dir = await folderOf(taskFolder('my task'));
    for (const name of ['my task/figure.png', '.DS_Store']) writeFileSync(join(dir, name), Buffer.from([0xff, 0, 1]));
    symlinkSync(dir, join(dir, 'again'));
    expect((await readBench(dir)).map(({ task }) => task.id)).toEqual(['my task']);
  });

  it('gives one harness id from the folder or its parent, with CRLF, a BOM and strays', async () => {
    const dir = await folderOf(
      toFiles({ 'harness/index.ts': '\ufeffa\r\nb\r\n', 'harness/index.ts~': 'x', 'index.ts': 'app' }),
    );
    const renamed = await folderOf(toFiles({ 'index.ts': 'a\nb\n', '.env': 'x' }));
    for (const path of [dir, join(dir, 'harness'), renamed]) {
      expect(harnessId(await readHarness(path))).toBe(harnessId(toFiles({ 'harness/index.ts': 'a\nb\n' })));
    }
  });

  it('keeps the files that a harness may not have', async () => {
    const files = toFiles({ 'harness/lib/x.ts': 'x', 'harness/notes.md': 'n' });
    expect(await readHarness(await folderOf(files))).toEqual(files);
  });

  it('names a path that is missing or of the wrong kind', async () => {
    const dir = await folderOf(toFiles({ file: 'x' }));
    for (const read of [readBench, readHarness, readTextFile]) {
      expect(await refusal(() => read(join(dir, 'nope')))).toMatch(/^not-found: .*nope does not exist/);
    }
    expect(await refusal(() => readHarness(dir))).toContain('has no harness/ folder');
    expect(await refusal(() => readTextFile(dir))).toContain('is a folder');
    expect(await refusal(() => readBench(join(dir, 'file')))).toContain('is a file');
  });
});

describe('writeFolder', () => {
  const FILES = toFiles({ 'a/b.txt': 'b', 'c.txt': 'c' });

  it('makes the folder and its parents, or fills an empty one in place', async () => {
    const dir = await folderOf([]);
    mkdirSync(join(dir, 'empty'));
    const { ino } = statSync(join(dir, 'empty'));
    for (const target of ['x/y', 'empty']) {
      await writeFolder(join(dir, target), FILES);
      expect(await readFolder(join(dir, target))).toEqual(FILES);
    }
    expect(statSync(join(dir, 'empty')).ino).toBe(ino);
  });

  it('refuses a folder that holds something', async () => {
    const dir = await folderOf(FILES);
    expect(await refusal(() => writeFolder(dir, toFiles({ 'c.txt': 'new' })))).toContain('is not empty');
    expect(await readFolder(dir)).toEqual(FILES);
  });

  it.each(['../out', '/abs', 'a/../../out', 'a\\b', 'C:x', 'c.txt', 'c.txt/under'])(
    'writes nothing when one path is %s',
    async (path) => {
      const dir = await folderOf([]);
      await refusal(() => writeFolder(join(dir, 'target'), [...FILES, { path, contents: '' }]));
      expect(readdirSync(dir)).toEqual([]);
    },
  );
});
