import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { RecordWriter } from '../../model/proxy/record.ts';
import { folderFiles, writeEntries } from '../../sandbox/command/files.ts';
import { filesId } from '../../sandbox/command/stored.ts';
import { canonical } from '../../schema/canonical.ts';
import { filesOf } from '../../schema/command-task.ts';
import { contentId } from '../../schema/ids.ts';
import { pack } from '../../schema/objects.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { commandHarnessOf, readCommandHarness, versionFilesOf } from './command-harness.ts';
import { packTrial, storeTask, storeTrial, taskFrom, trialFrom, unpackTrial } from './command-objects.ts';

const scratch = scratchCli();
const at = (path) => join(scratch.dir, path);
afterEach(() => vi.unstubAllEnvs());

function store() {
  const bodies = new Map();
  const add = (object) => {
    bodies.set(contentId(object), canonical(object));
    return contentId(object);
  };
  const put = (id, object) => {
    expect(pack(object).id).toBe(id);
    add(object);
  };
  return { bodies, add, put, source: vi.fn(async (id) => bodies.get(id)) };
}

const text = (path, text, mode = 0o644) => ({ kind: 'text', path, mode, text });
const taskOf = (starter, more) => ({
  ...{ id: 't', format: 'command', prompt: 'Mend it.', test: 'sh check.sh' },
  ...{ starter: filesOf(starter), tests: filesOf([text('check.sh', 'true')]), ...more },
});

describe('a command task', () => {
  const entries = [
    { kind: 'folder', path: '/logs/verifier' },
    text('/tests/test.sh', 'exit 0', 0o750),
    { kind: 'binary', path: 'big.bin', mode: 0o644, base64: randomBytes(1_200_000).toString('base64') },
    text('empty', ''),
    text('escapes.txt', '\u0001'.repeat(300_000)),
    { kind: 'link', path: 'out', target: '../../etc' },
    text('src/__proto__/é.py', '\ufeffone\r\n'),
  ];

  test('comes back whole but for its reference, and is fetched only when it is read', async () => {
    const { put, source } = store();
    const settings = { env: { MY_PATH: '/x' }, workdir: '/work', rewardFiles: ['/logs/r'], open: ['conftest.py'] };
    const stored = await storeTask(
      taskOf(entries, { ...settings, solution: { files: filesOf([text('a', 'FIX')]) } }),
      put,
    );
    const task = taskFrom(source, JSON.parse(pack(stored).body));
    expect(source).not.toHaveBeenCalled();
    expect(task).toMatchObject(settings);
    expect(task.solution).toBeUndefined();
    expect(await task.starter.read()).toEqual(entries);
    expect(task.starter.id).toBe(filesId(entries.toReversed()));
  });

  test('has the id that its folder has on disk, so both find the same layers and trials', async () => {
    scratch.write({ 'repo/a/b.txt': 'b', 'repo/a.txt': 'a' });
    mkdirSync(at('repo/hollow'));
    const starter = await folderFiles(at('repo'));
    const { put, source } = store();
    expect(taskFrom(source, await storeTask(taskOf([], { starter }), put)).starter.id).toBe(starter.id);
  });

  test('shares its unchanged files and folders with other tasks', async () => {
    const { put, bodies } = store();
    const repository = Array.from({ length: 50 }, (_, n) => text(`lib${n % 5}/${n}.py`, `x = ${n}`));
    await storeTask(taskOf(repository), put);
    const before = bodies.size;
    await storeTask(taskOf([...repository, text('lib0/0.py', 'mended')]), put);
    expect(bodies.size - before).toBe(3);
  });

  test('with an altered blob is refused', async () => {
    const { put, source, bodies } = store();
    const task = taskFrom(source, await storeTask(taskOf([text('a', 'one')]), put));
    for (const [id, body] of bodies) bodies.set(id, body.replace('"one"', '"two"'));
    await expect(task.starter.read()).rejects.toThrow(/altered/);
  });

  test("is not stored with one of the user's own keys in it", async () => {
    vi.stubEnv('GITHUB_TOKEN', 'a-token-that-is-long-enough');
    const task = taskOf([text('.env', 'T=a-token-that-is-long-enough')]);
    await expect(storeTask(task)).rejects.toThrow('Task t: .env holds your GITHUB_TOKEN');
  });

  test("may have a key among its tests' data, and not in a .env", async () => {
    const holding = (path) => storeTask(taskOf([text(path, `KEY=sk-proj-${'aB3'.repeat(20)}`)]));
    await expect(holding('fixtures/key.txt')).resolves.toMatchObject({ id: 't' });
    await expect(holding('api/.env')).rejects.toThrow("api/.env holds what looks like a provider's key");
  });
});

describe("a stranger's folders", () => {
  const { add, source } = store();
  const folder = (...entries) => add({ protocol: 'petri/folder/1', entries });
  const file = (path) => ({ kind: 'file', path, mode: 0o644, blobs: [add({ protocol: 'petri/blob/1', data: 'x' })] });
  const read = (starter) => taskFrom(source, { format: 'command', starter, tests: starter }).starter.read();

  test.for(['..', '.', '', '../up', '/etc/passwd', 'a\0b'])('cannot hold the name %j', async (name) => {
    await expect(read({ folder: folder(file(name)) })).rejects.toThrow(/altered or of the wrong kind/);
  });

  test('cannot write through a link', async () => {
    for (const dir of ['outside', 'inside']) mkdirSync(at(dir));
    const entries = await read({
      root: folder({ kind: 'link', path: 'way', target: at('outside') }),
      folder: folder({ kind: 'folder', path: 'way', folder: folder(file('planted')) }),
    });
    writeEntries(at('inside'), entries);
    expect([readdirSync(at('outside')), existsSync(at('inside/way/planted'))]).toEqual([[], true]);
  });

  test('cannot stand for endless files', async () => {
    const many = (entry) => folder(...Array.from({ length: 1000 }, (_, n) => ({ ...entry, path: String(1000 + n) })));
    const links = many({ kind: 'link', target: 'x'.repeat(500) });
    await expect(read({ folder: many({ kind: 'folder', folder: links }) })).rejects.toThrow(/more files/);
  });
});

describe('a harness', () => {
  const read = async (dir, warn = () => {}) =>
    versionFilesOf(await readCommandHarness(at(dir), dir, { hidden: [] }), warn);
  const manifest = '{"run": "$PETRI_HARNESS/go"}';

  test('is the same from a tree as from its folder, and leaves .env behind', async () => {
    scratch.write({
      'h/harness.json': manifest,
      'h/go': '#!/bin/sh\n',
      'h/a/b.md': 'b',
      'h/a.md': 'a',
      'h/.env': 'K=1',
    });
    const warn = vi.fn();
    const files = await read('h', warn);
    expect(files.map(({ path }) => path)).toEqual([
      'harness/a.md',
      'harness/a/b.md',
      'harness/go',
      'harness/harness.json',
    ]);
    expect(warn.mock.calls).toEqual([[expect.stringContaining('.env')]]);
    const { leftOut: _, ...local } = await readCommandHarness(at('h'), 'h', { hidden: [] });
    expect(commandHarnessOf(files, 'h')).toMatchObject(local);
    expect(local.entries.at(-1).mode).toBe(0o755);
  });

  test.for([
    ['binary', (path) => writeFileSync(path, Buffer.from([0, 255])), 'is not UTF-8 text'],
    ['link', (path) => symlinkSync('harness.json', path), 'is a link'],
    [
      'key',
      (path) => writeFileSync(path, `sk-ant-api03-${'aB3'.repeat(20)}`),
      "holds what looks like a provider's key",
    ],
    [
      'pem',
      (path) => writeFileSync(path, `-----BEGIN RSA PRIVATE KEY-----\n${'A'.repeat(64)}`),
      'holds what looks like a private',
    ],
    [
      'own',
      (path) => writeFileSync(path, `{"protocol": "petri/key/1", "seed": "${'a'.repeat(64)}"}`),
      'holds a Petri key',
    ],
  ])('with a file that is a %s is refused by name', async ([name, write, why]) => {
    scratch.write({ [`${name}/harness.json`]: manifest });
    write(at(`${name}/file`));
    await expect(read(name)).rejects.toThrow(`${name}/file ${why}`);
  });

  test('is told of a file that a tree would not keep executable', async () => {
    scratch.write({ 'x/harness.json': manifest, 'x/go': 'echo\n' });
    chmodSync(at('x/go'), 0o755);
    const warn = vi.fn();
    await read('x', warn);
    expect(warn).toHaveBeenCalledWith(expect.stringContaining('x/go will not be executable'));
  });

  test.for(['harness/../up', 'harness//etc/passwd', 'other/file'])("of a stranger's cannot hold %s", (path) => {
    const files = [
      { path: 'harness/harness.json', contents: manifest },
      { path, contents: '' },
    ];
    expect(() => commandHarnessOf(files, 'n001')).toThrow('not inside harness/');
  });
});

describe('a trial', () => {
  const about = { harness: 'a'.repeat(64), task: 'b'.repeat(64), model: 'm' };

  test('comes back whole, from as many blobs as it needs', async () => {
    const writer = new RecordWriter();
    const event = { type: 'log', kind: 'hello' };
    const call = { index: 0, after: 0, method: 'POST', path: '/', headers: {}, status: 200, contentType: '' };
    writer.add({ ...call, request: 'q', reply: 'a', event });
    const trial = {
      ...{ run: 2, output: 'out', files: [], printed: 'p', notes: ['n'], replies: 1, record: await writer.close() },
      heard: [{ model: 'm', reply: { text: '', stopReason: 'end_turn', inputTokens: 9, outputTokens: 1 } }],
      change: [{ kind: 'binary', path: 'a', mode: 0o644, base64: randomBytes(1_200_000).toString('base64') }],
      fault: { outcome: 'crash', why: 'It crashed.' },
      bills: [{ model: 'm', served: 'm-1', billed: { inputTokens: 5, outputTokens: 2, cacheRead: 1 } }],
      ...{ served: [{ model: 'm', name: 'm-1' }], usage: { inputTokens: 5, outputTokens: 2 }, transcript: [event] },
    };
    const { add, source } = store();
    const [stored, ...blobs] = storeTrial(packTrial(trial), about);
    expect([stored, ...blobs].map((object) => pack(object).id === add(object))).toEqual([true, true, true]);
    expect({ ...(await trialFrom(source, stored)) }).toEqual(trial);
  });

  test('whose change would leave the working folder is refused', () => {
    const facts = { output: '', files: [], printed: '', notes: [], replies: 0 };
    const unpack = (path) => {
      const packed = brotliCompressSync(JSON.stringify({ ...facts, change: [text(path, '')] }));
      return unpackTrial({ run: 0, bills: [], data: Buffer.concat([Buffer.from([0, 0, 0, packed.length]), packed]) });
    };
    expect(unpack('a').change).toHaveLength(1);
    for (const path of ['../a', '/tests/test.sh']) expect(() => unpack(path)).toThrow('damaged');
  });
});
