import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { beforeAll, expect, test } from 'vitest';
import { ADMIN_TOKEN, BODIES, indexFile, keyNamed, plant } from '../../../tests/kits/host.ts';
import { sharedHost } from '../../../tests/kits/shared-host.ts';
import { ROUTES } from '../routes/index.ts';
import { openApiDocument } from './openapi.ts';

let host;
let planted;
let api;
let operations;

beforeAll(async () => {
  host = await sharedHost();
  planted = await plant(host);
  await planted.verify((await planted.propose(BODIES.win)).id);
  await planted.propose(BODIES.typeError);
  await planted.propose(BODIES.notScored);
  api = await (await fetch(`${host.url}/openapi.json`)).json();
  operations = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );
});

const validator = new AjvJsonSchemaValidator();
const faultIn = (schema, value) =>
  validator.getValidator({ ...schema, components: api.components })(value).errorMessage;

/** Calls an operation as the document describes it, and holds the request and the answer to the document. */
async function call(name, { query = '', body, ...given } = {}) {
  const { path, method, requestBody, responses } = operations.find(({ operationId }) => operationId === name);
  const values = { tree: planted.tree, id: 'n001', a: 'n000', b: 'n001', file: 'index.ts', ...given };
  if (body) expect(faultIn(requestBody.content['application/json'].schema, body), name).toBeUndefined();
  const response = await fetch(api.servers[0].url + path.replace(/\{(\w+)\}/g, (_, key) => values[key]) + query, {
    method,
    body: body && JSON.stringify(body),
    headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
  });
  const [type] = response.headers.get('content-type').split(';');
  const { content } = responses[response.ok ? response.status : 'default'];
  const value = type.endsWith('json') ? await response.json() : await response.text();
  expect(Object.keys(content), name).toContain(type);
  expect(faultIn(content[type].schema, value), name).toBeUndefined();
  return { status: response.status, value };
}

test('it has every route once, with each path parameter declared', () => {
  expect(operations.map(({ operationId }) => operationId).sort()).toEqual(ROUTES.map(({ name }) => name).sort());
  for (const { path, parameters = [] } of operations) {
    const declared = parameters.filter((parameter) => parameter.in === 'path' && parameter.required);
    expect(declared.map(({ name }) => `{${name}}`)).toEqual(path.match(/\{\w+\}/g) ?? []);
  }
  for (const route of ROUTES.filter(({ query }) => query)) {
    const { parameters } = operations.find(({ operationId }) => operationId === route.name);
    const declared = parameters.filter((parameter) => parameter.in === 'query').map(({ name }) => name);
    expect(declared).toEqual(Object.keys(route.query.shape));
  }
});

test('shared schemas are named components, and every reference leads to one', () => {
  const text = JSON.stringify(api);
  const referred = new Set([...text.matchAll(/"#\/components\/schemas\/(\w+)"/g)].map(([, name]) => name));
  expect(referred).toEqual(new Set(Object.keys(api.components.schemas)));
  for (const name of ['VersionDetail', 'Anchor', 'Problem', 'Trace', 'Envelope']) expect(referred).toContain(name);
  expect(text).not.toContain('_internal');
});

test('admin routes ask for their token, and the rest for one only on a private server', () => {
  for (const { name, admin } of ROUTES) {
    const { security } = operations.find(({ operationId }) => operationId === name);
    expect(security).toEqual(admin ? [{ adminToken: [] }] : undefined);
  }
  expect(api.security).toEqual([]);
  expect(openApiDocument(ROUTES, 'https://a.example', true).security).toEqual([
    { readToken: [] },
    { readPassword: [] },
  ]);
  expect(Object.keys(api.components.securitySchemes).sort()).toEqual(['adminToken', 'readPassword', 'readToken']);
});

test('every public read answers as described', async () => {
  for (const { operationId, path } of operations.filter(({ method, security }) => method === 'get' && !security)) {
    const id = path.includes('/objects/') ? planted.root.failures[0].trace : 'n001';
    const query = operationId === 'getObjects' ? `?ids=${planted.root.id}` : '';
    expect((await call(operationId, { id, query })).status, operationId).toBe(200);
  }
  for (const id of ['n000', 'n002', 'n003']) expect((await call('getVersion', { id })).status).toBe(200);
  for (const id of [planted.root.id, planted.root.evidence, planted.root.report, planted.settings.bench])
    expect((await call('getObject', { id })).status).toBe(200);
});

test('every write takes and answers what is described', async () => {
  const author = await keyNamed('author');
  const idea = { area: 'loop', motif: 'tie', hypothesis: 'A comment changes nothing.', files: [indexFile(BODIES.tie)] };
  const body = { ...idea, author: author.pub, parent: 'root' };
  const { value: prepared } = await call('prepareProposal', { body });
  expect((await call('prepareProposal', { body, query: '?format=text' })).value).toBe(prepared.sign);
  const posted = await call('submitProposal', { body: { ...prepared.body, sig: await author.sign(prepared.sign) } });
  expect(posted).toMatchObject({ status: 202, value: { id: prepared.id } });

  const [created, recorded] = await Array.fromAsync(host.client.log(planted.tree), (line) => JSON.parse(line).envelope);
  expect((await call('createTree', { body: { envelope: created } })).status).toBe(201);
  expect((await call('appendEntry', { body: { envelope: recorded } })).status).toBe(201);
});

test('a refusal is the problem that is described', async () => {
  expect((await call('getTree', { tree: 'absent' })).value.code).toBe('not-found');
  expect((await call('listVersions', { query: '?limit=0' })).value.code).toBe('bad-input');
});

test('the schemas refuse an answer that is wrong deep inside', async () => {
  const { value } = await call('getVersion');
  const schema = { $ref: '#/components/schemas/VersionDetail' };
  expect(faultIn(schema, { ...value, verifications: [{ ...value.verifications[0], key: 'x' }] })).toContain('key');
});
