import { generateKeyPairSync } from 'node:crypto';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mirrorUrl } from '../../../verifier/hedera/settings.ts';
import { parseOperatorKey, readOperator } from './settings.ts';

const RAW = 'c1'.repeat(32);
const ED25519 = `302e020100300506032b657004220420${RAW}`;
const ECDSA = `3030020100300706052b8104000a04220420${RAW}`;
const OPERATOR = { HEDERA_NETWORK: 'testnet', HEDERA_OPERATOR_ID: '0.0.5', HEDERA_OPERATOR_KEY: ED25519 };

function refusalOf(env) {
  try {
    readOperator(env);
  } catch (error) {
    return error;
  }
}

describe('the operator key', () => {
  test('any secret comes back from DER, or from raw hex with its type', async () => {
    const secrets = fc.uint8Array({ minLength: 32, maxLength: 32 }).map((bytes) => Buffer.from(bytes).toString('hex'));
    await fc.assert(
      fc.asyncProperty(secrets, async (secret) => {
        expect(parseOperatorKey(ED25519.replace(RAW, secret))).toEqual({ type: 'ED25519', secret });
        expect(parseOperatorKey(ECDSA.replace(RAW, secret).toUpperCase())).toEqual({ type: 'ECDSA', secret });
        expect(parseOperatorKey(`0x${secret}`, 'ECDSA')).toEqual({ type: 'ECDSA', secret });
      }),
    );
  });

  test.each(['pkcs8', 'sec1'])("OpenSSL's %s form is read for secp256k1, and refused for another curve", (type) => {
    const keyOn = (namedCurve) => generateKeyPairSync('ec', { namedCurve }).privateKey;
    const hexOf = (key) => key.export({ format: 'der', type }).toString('hex');
    const key = keyOn('secp256k1');
    const secret = Buffer.from(key.export({ format: 'jwk' }).d, 'base64url').toString('hex');
    expect(parseOperatorKey(hexOf(key))).toEqual({ type: 'ECDSA', secret });
    expect(() => parseOperatorKey(hexOf(keyOn('prime256v1')))).toThrow(/must be an ED25519 or ECDSA/);
  });
});

describe('the settings', () => {
  test('blank ones mean no operator, and stray spaces and capitals are let pass', () => {
    expect(
      readOperator({ HEDERA_NETWORK: 'testnet', HEDERA_OPERATOR_ID: '', HEDERA_OPERATOR_KEY: ' ' }),
    ).toBeUndefined();
    const env = {
      ...OPERATOR,
      HEDERA_NETWORK: 'Testnet\r',
      HEDERA_OPERATOR_KEY: ` ${RAW}\r\n`,
      HEDERA_OPERATOR_KEY_TYPE: 'ecdsa',
    };
    expect(readOperator({ ...env, HEDERA_NODES: 'a.example:443=0.0.3, b.example:443=0.0.4' })).toEqual({
      network: 'testnet',
      account: '0.0.5',
      key: { type: 'ECDSA', secret: RAW },
      nodes: [
        { address: 'a.example:443', account: '0.0.3' },
        { address: 'b.example:443', account: '0.0.4' },
      ],
      mirror: 'https://testnet.mirrornode.hedera.com',
    });
  });

  test.each([
    [{ HEDERA_OPERATOR_KEY: RAW }, /is it ED25519 or ECDSA\? .*HEDERA_OPERATOR_KEY_TYPE/],
    [{ HEDERA_OPERATOR_KEY: `0x${RAW}` }, /is it ED25519 or ECDSA/],
    [{ HEDERA_OPERATOR_KEY_TYPE: 'ECDSA' }, /is an ED25519 key, but/],
    [{ HEDERA_OPERATOR_KEY: `${ED25519}0` }, /must be an ED25519 or ECDSA private key/],
    [{ HEDERA_OPERATOR_KEY: `302a300506032b6570032100${RAW}` }, /must be an ED25519 or ECDSA private key/],
    [{ HEDERA_OPERATOR_ID: ED25519 }, /HEDERA_OPERATOR_ID must be an account id/],
    [{ HEDERA_OPERATOR_ID: '' }, /needs both/],
    [{ HEDERA_NETWORK: '' }, /Name the operator's network/],
    [{ HEDERA_NETWORK: RAW }, /HEDERA_NETWORK must be mainnet/],
    [{ HEDERA_NETWORK: 'local' }, /needs HEDERA_NODES/],
    [{ HEDERA_NODES: 'http://127.0.0.1:1' }, /HEDERA_NODES must be HOST:PORT=ACCOUNT/],
    [{ HEDERA_MIRROR_URL: 'mirror.example' }, /HEDERA_MIRROR_URL must be an http/],
  ])('a mistake is named, and the key is not quoted (%#)', (change, message) => {
    const error = refusalOf({ ...OPERATOR, ...change });
    expect(error).toMatchObject({ exitCode: 5, message: expect.stringMatching(message) });
    expect(error.message).not.toContain('c1c1');
  });

  test("a mirror is the checker's own or the well-known one, and never stands for another network", () => {
    const own = { HEDERA_NETWORK: 'mainnet', HEDERA_MIRROR_URL: 'https://mirror.example/api/v1/' };
    expect(mirrorUrl({}, 'mainnet')).toBe('https://mainnet.mirrornode.hedera.com');
    expect(mirrorUrl(own, 'mainnet')).toBe('https://mirror.example');
    expect(() => mirrorUrl(own, 'local')).toThrow(/on local, but HEDERA_NETWORK is mainnet/);
    expect(() => mirrorUrl({}, 'local')).toThrow(/proves nothing/);
    expect(() => mirrorUrl({ ...own, HEDERA_NETWORK: '' }, 'local')).toThrow(/which network it mirrors/);
  });
});
