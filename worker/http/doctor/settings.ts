// A finding names a setting and never quotes its value.
import { type Finding, fail, ok, warn } from '../../../schema/doctor.ts';
import { isSoundKey } from '../../../schema/keys.ts';
import { plural } from '../../../schema/words.ts';
import { networkSetting } from '../../../verifier/hedera/settings.ts';
import { readOperator } from '../../jobs/hedera/settings.ts';
import { type Verifier, verifierOf } from '../../jobs/verify/upstream.ts';
import { CHOOSE_READERS, type Config, readConfig } from '../../platform/config.ts';
import type { Platform } from '../../platform/platform.ts';
import { listedOrigins } from '../request/origins.ts';
import { attempt } from './attempt.ts';

const CORRECT_IT = 'Correct the setting, or unset it.';
const MAKE_ONE = 'Make a new one with `openssl rand -hex 32`.';
const SHORTEST_TOKEN = 20;

function checkReaders({ readers, owners }: Config, isVerifier: boolean, isLocal: boolean): Finding {
  if (readers === 'anyone') return ok('readers', 'PETRI_PUBLIC is set, so anyone may read everything.');
  if (readers === 'token') return ok('readers', 'Reading needs PETRI_READ_TOKEN.');
  if (isLocal) return ok('readers', 'It answers only its own machine.');
  if (isVerifier && owners.length === 0) return ok('readers', 'A verifier needs none, and answers its admin alone.');
  return fail('readers', 'Nobody has chosen who may read it, so it answers its admin alone.', CHOOSE_READERS);
}

function checkOwners(config: Config, isVerifier: boolean, isLocal: boolean): Finding {
  const { owners, readers, hostSeed, adminToken, readToken } = config;
  const listKeys = 'Set it to the public keys that `petri id show` prints.';
  if (owners.includes('*') && isLocal && readers === 'local')
    return ok('owners', 'Any key on its own machine may create a tree.');
  if (owners.includes('*'))
    return warn('owners', 'PETRI_OWNERS is *, so anybody may create a tree, and its owner has no quota.', listKeys);
  if (owners.some((key) => !isSoundKey(key) || [hostSeed, adminToken, readToken].includes(key)))
    return fail('owners', 'PETRI_OWNERS holds something that is not a public key.', listKeys);
  if (owners.length > 0) return ok('owners', `${plural(owners.length, 'key')} may create trees.`);
  if (isVerifier) return ok('owners', 'A verifier needs none.');
  return warn('owners', 'PETRI_OWNERS is not set, so nobody can create a tree.', listKeys);
}

function checkHostKey({ hostSeed, owners }: Config, isVerifier: boolean): Finding {
  if (hostSeed) return ok('host-key', 'PETRI_HOST_KEY is set.');
  if (isVerifier && owners.length === 0) return ok('host-key', 'A verifier needs none.');
  return warn(
    'host-key',
    'The host key is kept only in the database, and would be lost with it.',
    "Set PETRI_HOST_KEY and keep a copy. Each tree's owner must then run `petri keys host`.",
  );
}

function checkTokens({ adminToken, readToken, hostSeed }: Config): Finding {
  const secrets = [adminToken, readToken, hostSeed].filter((secret) => secret !== undefined);
  if (new Set(secrets).size < secrets.length)
    return fail('tokens', 'Two of PETRI_ADMIN_TOKEN, PETRI_READ_TOKEN and PETRI_HOST_KEY are the same.', MAKE_ONE);
  const [short] =
    Object.entries({ PETRI_ADMIN_TOKEN: adminToken, PETRI_READ_TOKEN: readToken }).find(
      ([, token]) => token && token.length < SHORTEST_TOKEN,
    ) ?? [];
  if (short) return warn('tokens', `${short} is under ${SHORTEST_TOKEN} characters, and could be guessed.`, MAKE_ONE);
  return ok('tokens', 'None is short, and no two are the same.');
}

function checkQuotas({ quotas }: Config): Finding {
  const closed = Object.entries(quotas).flatMap(([name, limit]) => (limit === 0 ? [name] : []));
  if (closed.length === 0) return ok('quotas', 'Each is above 0.');
  return warn('quotas', `A limit of 0 allows nothing: ${closed.join(', ')}.`, 'Raise it, or unset it for the default.');
}

async function checkHedera({ env, readOnly }: Config): Promise<Finding> {
  networkSetting(env);
  const operator = readOperator(env);
  if (!operator) return ok('hedera', 'Anchoring is off.');
  if (readOnly) return warn('hedera', 'A read-only server anchors nothing.', 'Unset PETRI_READ_ONLY.');
  if (operator.network === 'local')
    return warn('hedera', 'The network `local` proves nothing to anyone else.', 'Use testnet or mainnet.');
  return ok('hedera', `Its settings for ${operator.network} are valid. \`petri hedera check\` reads a tree's topic.`);
}

async function checkUpstream(verifier: Verifier | undefined): Promise<Finding> {
  if (!verifier) return ok('verifier', 'It verifies no other server.');
  const { key } = await verifier.upstream.host();
  if (key !== verifier.signer.pub) return ok('verifier', `It reaches its upstream, as ${verifier.signer.pub}.`);
  return fail('verifier', "PETRI_VERIFIER_KEY is the upstream's host key, which has no vote.", MAKE_ONE);
}

async function checkOrigins({ env }: Config): Promise<Finding> {
  const listed = listedOrigins(env);
  return ok(
    'mcp-origins',
    listed ? 'PETRI_MCP_ORIGINS is valid.' : 'PETRI_MCP_ORIGINS is unset, so the default holds.',
  );
}

/** `petri serve` and Deno pass on the command line's own settings too. */
const COMMAND_LINE = ['PETRI_HOME', 'PETRI_STATE', 'PETRI_URL', 'PETRI_TREE', 'PETRI_DEBUG'];

function checkNames(env: object, read: ReadonlySet<unknown>): Finding {
  const unknown = Object.keys(env).filter(
    (name) => /^(PETRI|HEDERA)_/i.test(name) && !read.has(name) && !COMMAND_LINE.includes(name),
  );
  if (unknown.length === 0)
    return ok('setting-names', 'The server reads every PETRI_ and HEDERA_ setting that it has.');
  return warn('setting-names', `The server does not read ${unknown.join(', ')}.`, 'Check the spelling, or unset it.');
}

export async function checkSettings(platform: Platform, isLocal: boolean): Promise<Finding[]> {
  // Each part parses its own settings, so the names that they read are the only list of them.
  const read = new Set<unknown>();
  const env = new Proxy(platform.config.env, { get: (given, name) => read.add(name) && Reflect.get(given, name) });
  const config = readConfig(env);
  const isVerifier = Boolean(Reflect.get(env, 'PETRI_UPSTREAM'));
  const reachIt =
    'Check PETRI_VERIFIER_KEY, PETRI_UPSTREAM and PETRI_UPSTREAM_TOKEN. On Cloudflare, deploy with `--env verifier`.';
  return [
    checkReaders(config, isVerifier, isLocal),
    checkOwners(config, isVerifier, isLocal),
    checkHostKey(config, isVerifier),
    checkTokens(config),
    checkQuotas(config),
    await attempt('mcp-origins', CORRECT_IT, () => checkOrigins(config)),
    await attempt('hedera', CORRECT_IT, () => checkHedera(config)),
    await attempt('verifier', reachIt, async () => checkUpstream(await verifierOf({ ...platform, config }))),
    checkNames(platform.config.env, read),
  ];
}
