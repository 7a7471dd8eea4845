import { z } from 'zod';
import { Listed, parseSettings, setting } from '../../../schema/environment.ts';
import { PetriError } from '../../../schema/errors.ts';
import type { Network } from '../../../schema/messages.ts';
import { mirrorUrl, networkSetting } from '../../../verifier/hedera/settings.ts';

const KeyType = z.enum(['ED25519', 'ECDSA'], 'must be ED25519 or ECDSA');
type KeyType = z.infer<typeof KeyType>;

export interface OperatorKey {
  type: KeyType;
  /** The 32 secret bytes, in hex. */
  secret: string;
}

/** A node's gRPC-web endpoint. */
export interface HederaNode {
  address: string;
  account: string;
}

/** The account that pays, and where it sends. */
export interface Operator {
  network: Network;
  account: string;
  key: OperatorKey;
  /** Absent for the SDK's own list. */
  nodes: HederaNode[] | undefined;
  mirror: string;
}

const NODE = /^([\w.-]+:\d{1,5})=(\d+\.\d+\.\d+)$/;
const Nodes = Listed.refine(
  (nodes) => nodes.length > 0 && nodes.every((node) => NODE.test(node)),
  'must be HOST:PORT=ACCOUNT, such as 127.0.0.1:8080=0.0.3, with commas between several',
).transform((nodes) => nodes.map((node) => ({ address: node.replace(NODE, '$1'), account: node.replace(NODE, '$2') })));

const OperatorSettings = z.object({
  HEDERA_OPERATOR_ID: setting(
    z.string().regex(/^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}$/, 'must be an account id such as 0.0.1234'),
  ),
  HEDERA_OPERATOR_KEY: setting(z.string()),
  HEDERA_OPERATOR_KEY_TYPE: setting(z.string().toUpperCase().pipe(KeyType)),
  HEDERA_NODES: setting(Nodes),
});

function refuse(message: string): never {
  throw new PetriError('environment', message);
}

/** DER says what kind of key it holds. secp256k1 keys come in several wrappings, which all name that curve. */
function derKey(hex: string): OperatorKey | undefined {
  const ed25519 = /^302e020100300506032b657004220420([0-9a-f]{64})$/.exec(hex)?.[1];
  if (ed25519) return { type: 'ED25519', secret: ed25519 };
  const ecdsa = /^30(?:[0-9a-f]{2})+?(?:04220420|0201010420)([0-9a-f]{64})(?:[0-9a-f]{2})*$/.exec(hex)?.[1];
  return ecdsa && hex.includes('06052b8104000a') ? { type: 'ECDSA', secret: ecdsa } : undefined;
}

/** The SDK would guess, and sign with some other key without complaint. No message here quotes the key. */
export function parseOperatorKey(text: string, type: KeyType | undefined): OperatorKey {
  const hex = text.toLowerCase().replace(/^0x/, '');
  if (/^[0-9a-f]{64}$/.test(hex)) {
    if (type) return { type, secret: hex };
    refuse('HEDERA_OPERATOR_KEY is a raw key: is it ED25519 or ECDSA? Say which in HEDERA_OPERATOR_KEY_TYPE.');
  }
  const key =
    derKey(hex) ?? refuse('HEDERA_OPERATOR_KEY must be an ED25519 or ECDSA private key in hex: DER, or 32 raw bytes.');
  if (type && type !== key.type)
    refuse(
      `HEDERA_OPERATOR_KEY is an ${key.type} key, but HEDERA_OPERATOR_KEY_TYPE says ${type}. Correct or unset it.`,
    );
  return key;
}

/** Nothing when no operator is set, and an error when one is set badly. */
export function readOperator(env: object): Operator | undefined {
  const given = parseSettings(OperatorSettings, env, 'The Hedera');
  const { HEDERA_OPERATOR_ID: account, HEDERA_OPERATOR_KEY: key, HEDERA_NODES: nodes } = given;
  if (!account && !key) return undefined;
  if (!account || !key) refuse('A Hedera operator needs both HEDERA_OPERATOR_ID and HEDERA_OPERATOR_KEY.');
  const network = networkSetting(env) ?? refuse("Name the operator's network in HEDERA_NETWORK, such as testnet.");
  if (network === 'local' && !nodes) refuse('Network `local` needs HEDERA_NODES, as `npm run hedera:local` prints it.');
  const mirror = mirrorUrl(env, network);
  return { network, account, key: parseOperatorKey(key, given.HEDERA_OPERATOR_KEY_TYPE), nodes, mirror };
}
