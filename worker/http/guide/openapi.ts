import { z } from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import { Envelope } from '../../../schema/envelope.ts';
import { ERROR_CODES } from '../../../schema/errors.ts';
import { Id, TreeName } from '../../../schema/fields.ts';
import * as messages from '../../../schema/messages.ts';
import { PetriObject } from '../../../schema/objects.ts';
import { Evidence, Failure, Report } from '../../../schema/report.ts';
import * as requests from '../../../schema/requests.ts';
import { Budget, Policy, TreeKeys } from '../../../schema/settings.ts';
import { Tape } from '../../../schema/tape.ts';
import { Bench, Task } from '../../../schema/task.ts';
import { Trace } from '../../../schema/trace.ts';
import { Harness, Manifest, Proposal, Submission } from '../../../schema/version.ts';
import * as views from '../../../schema/views.ts';
import type { Route } from '../request/route.ts';

const Problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.string().describe(`Stable, and more may be added. One of: ${ERROR_CODES.join(', ')}`),
  detail: z.string().describe('The cause, and how to fix the request'),
});

const OBJECTS = { PetriObject, Harness, Proposal, Manifest, Task, Bench, Tape, Report, Evidence, Trace };
const PARTS = { Problem, Envelope, Submission, Failure, Budget, Policy, TreeKeys };

const NAMED = { ...views, ...requests, ...messages, ...OBJECTS, ...PARTS };
const COMPONENTS = '#/components/schemas/';

type JsonSchema = z.core.JSONSchema.JSONSchema;

const PARAMETER = /:(\w+)(?:\{\.\+\})?/g;

function pathParameter(path: string, name: string): z.ZodType {
  if (name === 'tree') return TreeName.describe("The tree's name");
  if (name === 'file') return z.string().describe("A file's path, such as index.ts or prompts/system.md");
  if (path.includes(`/objects/:${name}`)) return Id.describe("The object's content id");
  const isVersion = path.includes(`/versions/:${name}`) || path.includes('/compare/');
  return isVersion ? requests.PrepareRequest.shape.parent : z.string();
}

/** All of a route's schemas as one, so that they are converted together with the components that they refer to. */
function partsOf({ path, query, body, response }: Route): z.ZodType {
  const names = [...path.matchAll(PARAMETER)].map(([, name = '']) => name);
  return z.object({
    path: z.object(Object.fromEntries(names.map((name) => [name, pathParameter(path, name)]))),
    query: z.object(query instanceof z.ZodObject ? query.shape : {}),
    ...(body && { body }),
    response: typeof response === 'string' ? z.string() : response,
  });
}

function parametersIn(place: 'path' | 'query', { properties: parts }: JsonSchema): object[] {
  const part = parts?.[place];
  const { properties = {}, required = [] } = typeof part === 'object' ? part : {};
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: place,
    required: required.includes(name),
    description: typeof schema === 'object' ? schema.description : undefined,
    schema,
  }));
}

function operation({ name, method, summary, admin, status = 200, ...route }: Route, parts: JsonSchema): object {
  const { body, response } = parts.properties ?? {};
  const content = {
    [typeof route.response === 'string' ? route.response : 'application/json']: { schema: response },
    ...(route.alsoText && { 'text/plain': { schema: { type: 'string' } } }),
  };
  const refusal = { 'application/problem+json': { schema: { $ref: `${COMPONENTS}Problem` } } };
  return {
    operationId: name,
    summary,
    tags: [admin ? 'admin' : method === 'get' ? 'read' : 'write'],
    ...(admin && { security: [{ adminToken: [] }] }),
    parameters: [...parametersIn('path', parts), ...parametersIn('query', parts)],
    ...(body && { requestBody: { required: true, content: { 'application/json': { schema: body } } } }),
    responses: { [status]: { description: 'Done', content }, default: { description: 'A refusal', content: refusal } },
  };
}

/** The schemas that `value` refers to, and those that they do. */
function referredTo(value: object, schemas: Record<string, JsonSchema>, found: Record<string, object> = {}): object {
  for (const [, name = ''] of JSON.stringify(value).matchAll(new RegExp(`"${COMPONENTS}(\\w+)"`, 'g'))) {
    if (name in found) continue;
    const { $schema, $id, ...schema } = schemas[name] ?? {};
    found[name] = schema;
    referredTo(schema, schemas, found);
  }
  return found;
}

const SECURITY_SCHEMES = {
  readToken: { type: 'http', scheme: 'bearer', description: 'PETRI_READ_TOKEN, on a private server' },
  readPassword: { type: 'http', scheme: 'basic', description: 'PETRI_READ_TOKEN as the password, with any user name' },
  adminToken: {
    type: 'http',
    scheme: 'bearer',
    description: 'PETRI_ADMIN_TOKEN. Without that setting, the route is off.',
  },
};

function generate(routes: readonly Route[]): object {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(NAMED))
    if (schema instanceof z.ZodObject || schema instanceof z.ZodUnion) registry.add(schema, { id });
  for (const route of routes) registry.add(partsOf(route), { id: route.name });
  // As input, an answer's schema allows the fields that a later release adds.
  const { schemas } = z.toJSONSchema(registry, { io: 'input', uri: (id) => COMPONENTS + id });

  const paths: Record<string, object> = {};
  for (const route of routes) {
    const path = route.path.replace(PARAMETER, '{$1}');
    paths[path] = { ...paths[path], [route.method]: operation(route, schemas[route.name] ?? {}) };
  }
  const description =
    'A public, signed version tree for AI agent harnesses. A write is authorised by the Ed25519 signature in its body. /llms.txt says how to take part, and /mcp offers the same steps as MCP tools.';
  return {
    openapi: '3.1.0',
    info: { title: 'Petri', version: manifest.version, description, license: { name: 'MIT' } },
    components: { securitySchemes: SECURITY_SCHEMES, schemas: referredTo(paths, schemas) },
    paths,
  };
}

let generated: object | undefined;

export function openApiDocument(routes: readonly Route[], origin: string, isPrivate: boolean): object {
  generated ??= generate(routes);
  const security = isPrivate ? [{ readToken: [] }, { readPassword: [] }] : [];
  return { ...generated, servers: [{ url: origin }], security };
}
