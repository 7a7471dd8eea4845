import { expect, test } from 'vitest';
import { outboundHosts } from './hosts.ts';

test("Deno may reach an operator's nodes and mirror, and nothing without an operator", () => {
  const reader = { HEDERA_NETWORK: 'testnet' };
  const operator = {
    ...reader,
    HEDERA_OPERATOR_ID: '0.0.5',
    HEDERA_OPERATOR_KEY: '1'.repeat(64),
    HEDERA_OPERATOR_KEY_TYPE: 'ECDSA',
  };
  const mirror = 'testnet.mirrornode.hedera.com:443';
  expect(outboundHosts(reader)).toEqual([]);
  expect(outboundHosts({ ...operator, HEDERA_NODES: '127.0.0.1:5=0.0.3' })).toEqual(['127.0.0.1:5', mirror]);
  expect(outboundHosts(operator)).toEqual(expect.arrayContaining(['testnet-node00-00-grpc.hedera.com:443', mirror]));
});
