// /mcp keeps no session: each request gets a server of its own, and one JSON answer.
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import type { Hono } from 'hono';
import { PetriClient } from '../../client/client.ts';
import { createServer } from '../../client/mcp/server.ts';
import { hostedTools } from '../../client/mcp/tools.ts';
import { onlyTree } from '../../client/only-tree.ts';
import { PetriError } from '../../schema/errors.ts';
import { readJsonBody } from './request/body.ts';
import type { AppContext, AppEnv } from './request/context.ts';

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

export async function serveMcp(c: AppContext, app: Hono<AppEnv>): Promise<Response> {
  if (c.req.method !== 'POST') {
    const error = { code: -32000, message: 'This MCP server has no sessions and no event stream. Send a POST.' };
    return c.json({ jsonrpc: '2.0', id: null, error }, 405, { allow: 'POST' });
  }
  const parsedBody = await readJsonBody(c.req.raw);
  // A batch would let one request do the work of many. Current versions of MCP have none.
  if (Array.isArray(parsedBody))
    throw new PetriError('bad-input', 'Send one JSON-RPC message in a request, not a batch.');

  const client = clientAs(c, app);
  const server = createServer(TOOLS, {
    client,
    trees: () => client.trees(),
    treeName: async (given) => given ?? onlyTree(client),
  });
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  try {
    return await transport.handleRequest(c.req.raw, { parsedBody });
  } finally {
    await server.close();
  }
}
