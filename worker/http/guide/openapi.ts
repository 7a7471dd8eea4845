import { OpenAPIHono, type RouteConfig } from '@hono/zod-openapi';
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

// `.openapi(name)` would name a copy, and the routes' schemas hold the originals. So those get the name, as zod's `id`.
for (const [id, schema] of Object.entries({ ...views, ...requests, ...messages, ...OBJECTS, ...PARTS })) {
  if (schema instanceof z.ZodObject || schema instanceof z.ZodUnion)
    z.globalRegistry.add(schema, { ...z.globalRegistry.get(schema), id });
}

const PARAMETER = /:(\w+)(?:\{\.\+\})?/g;

function pathParameter(path: string, name: string): z.ZodType {
  if (name === 'tree') return TreeName.describe("The tree's name");
  if (name === 'file') return z.string().describe("A file's path, such as index.ts or prompts/system.md");
  if (path.includes(`/objects/:${name}`)) return Id.describe("The object's content id");
  return path.includes(`/versions/:${name}`) ? requests.PrepareRequest.shape.parent : z.string();
}

const content = (given: z.ZodType | string): Record<string, { schema: z.ZodType }> =>
  typeof given === 'string' ? { [given]: { schema: z.string() } } : { 'application/json': { schema: given } };

function operation(route: Route): RouteConfig {
  const { name, method, path, summary, admin, status = 200, query, body, response, alsoText } = route;
  const names = [...path.matchAll(PARAMETER)].map(([, parameter = '']) => parameter);
  return {
    operationId: name,
    method,
    path: path.replace(PARAMETER, '{$1}'),
    summary,
    tags: [admin ? 'admin' : method === 'get' ? 'read' : 'write'],
    ...(admin && { security: [{ adminToken: [] }] }),
    request: {
      params: z.object(Object.fromEntries(names.map((parameter) => [parameter, pathParameter(path, parameter)]))),
      query: query instanceof z.ZodObject ? query : undefined,
      body: body && { required: true, content: content(body) },
    },
    responses: {
      [status]: { description: 'Done', content: { ...content(response), ...(alsoText && content('text/plain')) } },
      default: { description: 'A refusal', content: { 'application/problem+json': { schema: Problem } } },
    },
  };
}

function generate(routes: readonly Route[]): object {
  const api = new OpenAPIHono();
  const registry = api.openAPIRegistry;
  for (const route of routes) registry.registerPath(operation(route));
  const schemes = [
    ['readToken', 'bearer', 'PETRI_READ_TOKEN, on a private server'],
    ['readPassword', 'basic', 'PETRI_READ_TOKEN as the password, with any user name'],
    ['adminToken', 'bearer', 'PETRI_ADMIN_TOKEN. Without that setting, the route is off.'],
  ] as const;
  for (const [name, scheme, description] of schemes)
    registry.registerComponent('securitySchemes', name, { type: 'http', scheme, description });
  const description =
    'A public, signed version tree for AI agent harnesses. A write is authorised by the Ed25519 signature in its body. /llms.txt says how to take part, and /mcp offers the same steps as MCP tools.';
  return api.getOpenAPI31Document({
    openapi: '3.1.0',
    info: { title: 'Petri', version: manifest.version, description, license: { name: 'MIT' } },
  });
}

let generated: object | undefined;

export function openApiDocument(routes: readonly Route[], origin: string, isPrivate: boolean): object {
  generated ??= generate(routes);
  const security = isPrivate ? [{ readToken: [] }, { readPassword: [] }] : [];
  return { ...generated, servers: [{ url: origin }], security };
}
