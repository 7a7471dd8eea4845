// /mcp keeps no session: each request gets a server of its own.
import {
  createMcpHandler,
  isLegacyRequest,
  type McpServer,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import type { Hono } from 'hono';
import { PetriClient } from '../../client/client.ts';
import { createServer } from '../../client/mcp/server.ts';
import { hostedTools } from '../../client/mcp/tools.ts';
import { PetriError } from '../../schema/errors.ts';
import { readJsonBody } from './request/body.ts';
import type { AppContext, AppEnv } from './request/context.ts';
import { mayCallMcp } from './request/origins.ts';

const TOOLS = hostedTools();

/** Calls the app's own routes as this caller, so a tool has the same token, address and limits as a plain request. */
function clientAs(c: AppContext, app: Hono<AppEnv>): PetriClient {
  const url = new URL(c.req.url).origin;
  const authorization = c.req.header('authorization') ?? '';
  return new PetriClient({
    url,
    send: async (path, call) =>
      app.fetch(new Request(url + path, { ...call, headers: { ...call.headers, authorization } }), c.env),
  });
}

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;

const refusal = (message: string, code = -32000) => ({ jsonrpc: '2.0', id: null, error: { code, message } });

/** For MCP up to 2025-11-25. The SDK's own fallback would answer with an event stream, where callers expect JSON. */
async function serveLegacy(server: McpServer, request: Request, parsedBody: unknown): Promise<Response> {
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  try {
    return await transport.handleRequest(request, { parsedBody });
  } finally {
    await server.close();
  }
}

export async function serveMcp(c: AppContext, app: Hono<AppEnv>): Promise<Response> {
  const request = c.req.raw;
  if (!mayCallMcp(request, c.env.platform.config.env))
    return c.json(
      refusal('Pages of this origin may not call /mcp. The operator can list it in PETRI_MCP_ORIGINS.'),
      403,
    );
  if (request.method !== 'POST')
    return c.json(refusal('This MCP server has no sessions and no event stream. Send a POST.'), 405, { allow: 'POST' });
  let parsedBody: unknown;
  try {
    parsedBody = await readJsonBody(request);
  } catch (error) {
    if (!(error instanceof PetriError)) throw error;
    return c.json(refusal(error.message, error.code === 'bad-input' ? PARSE_ERROR : INVALID_REQUEST), error.status);
  }
  // A batch would let one request do the work of many. Current versions of MCP have none.
  if (Array.isArray(parsedBody))
    return c.json(refusal('Send one JSON-RPC message in a request, not a batch.', INVALID_REQUEST), 400);

  const client = clientAs(c, app);
  const newServer = () => createServer(TOOLS, { client, trees: () => client.trees() });
  if (await isLegacyRequest(request, parsedBody)) return serveLegacy(newServer(), request, parsedBody);
  // The tools never change, so a subscription would only hold a connection open.
  return createMcpHandler(newServer, { legacy: 'reject', maxSubscriptions: 0 }).fetch(request, { parsedBody });
}
