// Stdout belongs to the protocol here, so nothing in this file prints a result.
import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { StdioServerTransport, serveStdio as serve } from '@modelcontextprotocol/server/stdio';
import { createServer } from '../client/mcp/server.ts';
import type { Ledgers, McpTool } from '../client/mcp/tools.ts';
import { oneLine } from '../schema/text.ts';
import { machineTools, type ServerOptions } from './owner/tools.ts';
import { note, warn } from './print/output.ts';
import type { Session } from './session/session.ts';

function ledgersOf(session: Session): Ledgers {
  return {
    get client() {
      session.requireLedger();
      return session.client;
    },
    trees: async () => (session.hasLedger ? session.client.trees() : []),
    tree: session.namedTree,
  };
}

/** Serves until stdin ends and every call that came before has its answer. */
export async function serveStdio(session: Session, options: ServerOptions): Promise<void> {
  const calls = new Set<Promise<unknown>>();
  const tracked = (tool: McpTool): McpTool => ({
    ...tool,
    call(input, ledgers) {
      const call = tool.call(input, ledgers);
      calls.add(call);
      return call.finally(() => calls.delete(call));
    },
  });
  const tools = machineTools(session, options);
  // The SDK would drop the calls under way if it saw stdin end.
  const transport = new StdioServerTransport(process.stdin.pipe(new PassThrough(), { end: false }));
  const server = serve(() => createServer(tools.map(tracked), ledgersOf(session)), {
    transport,
    onerror: (error) => warn(`An MCP message was dropped: ${oneLine(error.message, 200)}`),
  });
  const closed = new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => resolve(onclose?.());
  });
  if (process.stdin.isTTY) note('This speaks MCP on stdin and stdout. Start it from an MCP client, or press Ctrl-D.');

  await Promise.race([finished(process.stdin), closed]);
  await nextTurn();
  await Promise.allSettled(calls);
  await nextTurn();
  await server.close();
  process.stdin.destroy();
}
