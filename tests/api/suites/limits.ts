import { once } from 'node:events';
import { connect } from 'node:net';
import { beforeAll, describe, expect, test } from 'vitest';
import { seal } from '../../../schema/envelope.ts';
import { contentId } from '../../../schema/ids.ts';
import { LIMITS } from '../../../schema/limits.ts';
import { addReplies, addTask, keyNamed, plant } from '../../kits/host.ts';
import * as calls from '../calls.ts';
import { keepAliveCaller } from '../socket.ts';

const { accept, expectProblem, logOf, newIdea, post, tapeRequest } = calls;

const MB = 1024 * 1024;
const file = (name, contents = '') => ({ path: `harness/${name}.ts`, contents });
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));

export function limits(host) {
  let planted;
  let older;
  let author;
  let entries;

  beforeAll(async () => {
    [planted, author] = await Promise.all([plant(host), keyNamed('author')]);
    entries = `/v1/trees/${planted.tree}/entries`;
  });

  async function refused(path, body, ...problem) {
    const before = await logOf(host, planted.tree);
    await expectProblem(post(host, path, body), ...problem);
    expect(await logOf(host, planted.tree)).toEqual(before);
  }

  async function withObjects(objects) {
    const body = { type: 'TapeRecorded', tree: planted.tree, tape: '0'.repeat(64), count: 1, source: 'sample' };
    return { envelope: await seal(planted.owner, body), objects };
  }

  test('a body of 8 MB is read, and one byte more is not, with a length or without', async () => {
    for (const wrap of [(text) => text, (text) => new Blob([text]).stream()]) {
      const text = JSON.stringify(await tapeRequest(planted, planted.owner)).padEnd(LIMITS.bodyBytes);
      await refused(entries, wrap(`${text} `), 413, 'too-large', '8 MB');
      expect((await post(host, entries, wrap(text))).status).toBe(201);
    }
  });

  test('an object of 1 MB is stored, and one byte more is not', async () => {
    const [reply] = addReplies({ prefix: 'Large: ', text: () => '' });
    const room = MB - JSON.stringify({ protocol: 'petri/tape/1', model: 'sample', replies: [reply] }).length;
    const { envelope, objects } = await tapeRequest(planted, planted.owner, [{ ...reply, text: 'x'.repeat(room) }]);
    const over = { ...objects[0], replies: [{ ...reply, text: 'x'.repeat(room + 1) }] };
    const request = await calls.signed(planted.owner, { ...envelope.body, tape: contentId(over) }, [over]);
    await refused(entries, request, 413, 'too-large', '1 MB');
    expect(await host.client.objects(contentId(over))).toBeUndefined();
    await accept(host, { envelope, objects });
  });

  test.each([
    ['33 levels', '['.repeat(33) + ']'.repeat(33), 400, 'too-deep', '32 levels'],
    ['a million levels', '{"a":'.repeat(1e6), 400, 'too-deep', '32 levels'],
    ['32 levels, which are read', '['.repeat(32) + ']'.repeat(32), 400, 'bad-input', 'expected object'],
    ['two million empty objects', `[${'{},'.repeat(2e6)}{}]`, 413, 'too-large', '400000 JSON values'],
    ['nothing', '', 400, 'bad-input', 'not valid JSON'],
    ['half a document', '{"envelope":', 400, 'bad-input', 'not valid JSON'],
    ['bytes that are not UTF-8', Uint8Array.of(0x22, 0xff, 0x22), 400, 'bad-input', 'UTF-8'],
  ])('a body of %s is refused', (_, body, ...problem) => refused(entries, body, ...problem));

  const trace = (runs) => ({
    protocol: 'petri/trace/1',
    task: 'a',
    failures: [{ outcome: 'fail', output: '', files: [], events: [], runs }],
  });

  test.each([
    ['empty replies', () => [{ protocol: 'petri/tape/1', model: 'm', replies: Array(190_000).fill({}) }], 'replies.0'],
    ['lone surrogates', () => [{ ...addTask(1), constraints: Array(390_000).fill('\ud800') }], 'constraints.0'],
    ['negative counts', () => [trace(Array(390_000).fill(-1))], 'runs.0'],
    ['objects that are each a little wrong', () => Array(1000).fill(trace(Array(350).fill(-1))), 'objects.0'],
    ['objects', () => Array(100_000).fill(1), 'objects.*1100'],
  ])('a great many %s are refused at the first', async (_, objects, where) => {
    await refused(
      entries,
      await withObjects(objects()),
      400,
      'bad-input',
      `^The request body is not valid: [^;]*${where}[^;]*$`,
    );
  });

  test('a bench of more than 1,000 tasks is refused', async () => {
    const bench = { protocol: 'petri/bench/1', tasks: many(1001, (n) => ({ id: `t${n}`, object: '0'.repeat(64) })) };
    const settings = { ...planted.settings, tree: 'too-long', bench: contentId(bench) };
    await refused('/v1/trees', await calls.signed(planted.owner, settings, [bench]), 400, 'bad-input', '1000 tasks');
    await expectProblem(calls.get(host, '/v1/trees/too-long'), 404, 'not-found');
  });

  describe.each(['proposals/prepare', 'proposals'])('%s', (route) => {
    test.each([
      ['a short hypothesis', { hypothesis: 'x'.repeat(11) }, '12 to 600'],
      ['a long hypothesis', { hypothesis: 'x'.repeat(601) }, '12 to 600'],
      ['a hypothesis of two lines', { hypothesis: 'The first line.\nThe second.' }, 'one line'],
      ['257 files', { files: many(257, (n) => file(`f${n}`)) }, '256 files'],
      ["257 files with its parent's", { files: many(255, (n) => file(`f${n}`)) }, '256 files'],
      ['over 640 KB', { files: [file('a', 'é'.repeat(327_681))] }, '640 KB'],
      ["over 640 KB with its parent's", { files: [file('a', '\r'.repeat(655_360))] }, '640 KB'],
      ["33 files with its parent's, in format 2", { files: many(31, (n) => file(`f${n}`)) }, '32 files', 2],
      ['over 256 KB, in format 2', { files: [file('a', 'é'.repeat(131_073))] }, '256 KB', 2],
    ])('refuses %s', async (_, fields, detail, format) => {
      older ??= format && plant(host, { format });
      const { tree, root } = format ? await older : planted;
      const signature = route === 'proposals' ? { sig: '0'.repeat(128) } : {};
      const body = { ...newIdea(), author: author.pub, parent: root.id, ...signature, ...fields };
      return refused(`/v1/trees/${tree}/${route}`, body, 400, 'bad-input', detail);
    });
  });

  test('a solution over 256 KB is an error of the harness, and a long trace is cut', async () => {
    const root = "ctx.log.event('long', 'y'.repeat(100_000));\n  return done('x'.repeat(262_145));";
    const { failures } = (await plant(host, { root, tasks: [addTask(1)], runs: 1 })).root;
    expect(failures).toMatchObject([{ outcome: 'harness-error', why: expect.stringContaining('limit is 262144') }]);
    const text = await host.client.objects(failures[0].trace);
    expect(text).toContain('[cut]');
    expect(text.length).toBeLessThan(LIMITS.traceBytes + 200);
  });

  test.each([
    ['an unknown route', '/v1/nothing', () => 'x'.repeat(MB), 404],
    ['an admin route', '/v1/admin/sandbox/test', () => 'x'.repeat(4 * MB), 401],
    ['an admin route, without a length', '/v1/admin/sandbox/test', () => many(4, () => 'x'.repeat(MB)), 401],
    ['a body over the limit', '/v1/trees', () => 'x'.repeat(20 * MB), 413],
    ['a body over the limit, without a length', '/v1/trees', () => many(20, () => 'x'.repeat(MB)), 413],
  ])('the caller gets its refusal of %s, and its next request works', async (_, path, body, status) => {
    const caller = keepAliveCaller(host);
    for (let round = 0; round < 3; round++) {
      expect(await (await caller.send('POST', path, body())).json()).toMatchObject({ status });
      expect(await (await caller.send('POST', '/v1/trees', '{}')).json()).toMatchObject({ code: 'bad-input' });
    }
    caller.close();
  });

  test.each([9 * MB, 1e12])('a caller that declares %d bytes is refused without sending them', async (length) => {
    const socket = connect(Number(new URL(host.url).port), '127.0.0.1');
    socket.write(`POST /v1/trees HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-length: ${length}\r\n\r\n{`);
    expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 413/);
    socket.destroy();
  });
}
