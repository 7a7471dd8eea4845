// One loopback port that is both a node's gRPC-web proxy and its mirror.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { mirrorApp } from './mirror.ts';
import { LocalNetwork, type Paid } from './network.ts';
import { LocalNode, NODE_ACCOUNT, precheckAnswer } from './node.ts';
import { newOperator } from './operator.ts';

/** `lost` is an error with nothing done, and `error-after-commit` an error though the network took the transaction. */
export type InjectedFault = 'busy' | 'hang' | 'lost' | 'error-after-commit';

/** How a test makes it misbehave. */
export interface Mischief {
  /** Asked for each transaction, with the topic that it is for. */
  fault?(topic: string | undefined): InjectedFault | undefined;
  receiptsDown?: boolean;
  /** The mirror has nothing later than this consensus time. */
  mirrorStoppedAt?: bigint;
  /** Runs before the mirror answers, and may answer in its place. */
  onMirror?(path: string): Promise<Response | undefined> | Response | undefined;
}

export interface LocalHedera {
  settings: Record<string, string>;
  network: LocalNetwork;
  node: LocalNode;
  mischief: Mischief;
  stop(): Promise<void>;
}

const KINDS = new Map<string, Paid['kind']>([
  ['/proto.ConsensusService/createTopic', 'topic'],
  ['/proto.ConsensusService/submitMessage', 'message'],
]);
const RECEIPTS = '/proto.CryptoService/getTransactionReceipts';
const FRAME_HEADER = 5;
const GRPC = { 'content-type': 'application/grpc-web+proto' };

function frame(flags: number, bytes: Uint8Array): Buffer {
  const header = Buffer.alloc(FRAME_HEADER, flags);
  header.writeUInt32BE(bytes.length, 1);
  return Buffer.concat([header, bytes]);
}

const grpcAnswer = (bytes: Uint8Array): Response =>
  new Response(Buffer.concat([frame(0, bytes), frame(0x80, Buffer.from('grpc-status:0\r\n'))]), { headers: GRPC });
const grpcError = (code: number, message: string): Response =>
  new Response(null, { headers: { ...GRPC, 'grpc-status': String(code), 'grpc-message': message } });

export async function startLocalHedera(port = 0, keyType: 'ED25519' | 'ECDSA' = 'ED25519'): Promise<LocalHedera> {
  const network = new LocalNetwork();
  const operator = newOperator(keyType);
  const node = new LocalNode(network, operator);
  const mischief: Mischief = {};
  const mirror = mirrorApp(network, () => mischief.mirrorStoppedAt ?? node.now());

  function callNode(path: string, request: Uint8Array): Response | undefined {
    if (path === RECEIPTS)
      return mischief.receiptsDown ? grpcError(14, 'Unavailable') : grpcAnswer(node.receipt(request));
    const kind = KINDS.get(path);
    // The SDK's health check asks for `/`, and takes any gRPC status as an answer.
    if (!kind) return grpcError(12, 'Unimplemented');
    const { status, topic, commit } = node.offer(request, kind);
    const fault = mischief.fault?.(topic);
    if (fault === 'hang') return undefined;
    if (fault === 'busy') return grpcAnswer(precheckAnswer('BUSY'));
    if (fault !== 'lost') commit?.();
    return fault ? new Response(null, { status: 502 }) : grpcAnswer(precheckAnswer(status));
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url ?? '/';
    const answer =
      request.method === 'POST'
        ? callNode(path, (await buffer(request)).subarray(FRAME_HEADER))
        : ((await mischief.onMirror?.(path)) ?? (await mirror.request(path)));
    if (answer) response.writeHead(answer.status, [...answer.headers].flat()).end(await answer.bytes());
  }

  const server = createServer((request, response) =>
    serve(request, response).catch(() => response.writeHead(400).end()),
  );
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const listening = server.address();
  const address = `127.0.0.1:${typeof listening === 'object' ? listening?.port : port}`;
  const settings = {
    HEDERA_NETWORK: 'local',
    HEDERA_OPERATOR_ID: operator.account,
    HEDERA_OPERATOR_KEY: operator.key,
    HEDERA_NODES: `${address}=${NODE_ACCOUNT}`,
    HEDERA_MIRROR_URL: `http://${address}`,
  };
  const stop = async (): Promise<void> => {
    const closed = once(server.close(), 'close');
    server.closeAllConnections();
    await closed;
  };
  return { settings, network, node, mischief, stop };
}
