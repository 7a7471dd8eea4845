import { expect } from 'vitest';
import { seal } from '../../schema/envelope.ts';
import { pack } from '../../schema/objects.ts';
import { auditLog } from '../../tree/audit/audit.ts';
import { draftChild } from '../../tree/rules/submission.ts';
import { addReplies, BODIES, CONTRACT, indexFile } from '../kits/host.ts';

export const PAGES = ['/', '/t/:tree', '/t/:tree/versions', '/t/:tree/v/:id'];

/** A route's path, filled in so that a read of it succeeds. */
export const pathTo = (path, { tree, id }) =>
  path.replace(':tree', tree).replace(':id', id).replace(':a/:b', `root/${id}`).replace(':file{.+}', 'index.ts') +
  (path === '/v1/objects' ? `?ids=${id}` : '');

export const get = (host, path, headers) => fetch(host.url + path, { headers });
export const getJson = async (host, path, headers) => (await get(host, path, headers)).json();

/** Text and bytes go as they are, and anything else as JSON. */
export function post(host, path, body, headers) {
  const raw = typeof body === 'string' || body instanceof Uint8Array || body instanceof ReadableStream;
  return fetch(host.url + path, { method: 'POST', body: raw ? body : JSON.stringify(body), headers, duplex: 'half' });
}

/** Posts a signed request to the tree that its message names. */
export const postEntry = (host, request, headers) =>
  post(host, `/v1/trees/${request.envelope.body.tree}/entries`, request, headers);

export const signed = async (signer, body, objects = []) => ({ envelope: await seal(signer, body), objects });

export const logOf = (host, tree) => Array.fromAsync(host.client.log(tree));

export async function expectProblem(answer, status, code, detail = '') {
  const response = await answer;
  const problem = await response.json();
  expect(problem).toMatchObject({ status, code, detail: expect.stringMatching(detail) });
  expect([response.status, response.headers.get('content-type')]).toEqual([status, 'application/problem+json']);
  return response;
}

/** The log without the host's checks, which can land at any moment. */
export async function postedLines(host, tree) {
  const { key } = await host.client.host();
  return (await logOf(host, tree)).filter((line) => JSON.parse(line).envelope.pub !== key);
}

/** The request is refused, the log is as it was, and no object of the request has been added. */
export async function expectRefused(host, request, status, code, detail, headers) {
  const { tree } = request.envelope.body;
  const stored = () =>
    Promise.all([postedLines(host, tree), ...request.objects.map((o) => host.client.objects(pack(o).id))]);
  const before = await stored();
  const response = await expectProblem(postEntry(host, request, headers), status, code, detail);
  expect(await stored()).toEqual(before);
  return response;
}

export async function expectSound(host, tree) {
  const { problems, totals } = await auditLog(await logOf(host, tree), host.client.objects);
  expect(problems).toEqual([]);
  expect(totals).toEqual((await host.client.tree(tree)).totals);
}

let made = 0;

/** Its motif makes it new. Its harness is not, so the server has that typecheck cached. */
export const newIdea = (body = BODIES.tie) => ({
  area: 'loop',
  motif: `idea-${++made}`,
  hypothesis: 'This change passes more tasks.',
  files: [indexFile(body)],
});

/** A signed child of a planted tree's root, unlike any other. */
export function childRequest({ settings, root }, author, fields = {}) {
  const submission = { ...newIdea(), author: author.pub, parent: root.id, ...fields };
  const { body, objects } = draftChild(settings, submission, [CONTRACT, indexFile(BODIES.root)]);
  return signed(author, body, objects);
}

/** A signed tape. By default it holds replies that no version asks for. */
export function tapeRequest({ tree }, recorder, replies = addReplies({ tasks: 1, prefix: `Unasked ${++made}: ` })) {
  const tape = { protocol: 'petri/tape/1', model: 'sample', replies };
  const body = { type: 'TapeRecorded', tree, tape: pack(tape).id, count: replies.length, source: 'sample' };
  return signed(recorder, body, [tape]);
}

export async function keysRequest(host, { tree }, signer, change) {
  const { keys, revision } = await host.client.tree(tree);
  return signed(signer, { type: 'KeysChanged', tree, revision: revision + 1, keys: { ...keys, ...change } });
}

export const withdrawal = ({ tree }, signer, node, status = 'withdrawn') =>
  signed(signer, { type: 'StatusChanged', tree, node, status, reason: '', verifiers: [] });

/** Posts a request that must be accepted, and gives its receipt. */
export async function accept(host, request, headers) {
  const response = await postEntry(host, await request, headers);
  const receipt = await response.json();
  expect(response.status, receipt.detail).toBe(201);
  return receipt;
}
