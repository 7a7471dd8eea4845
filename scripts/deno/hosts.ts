import { createRequire } from 'node:module';
import { PetriError } from '../../schema/errors.ts';
import { readOperator } from '../../worker/jobs/hedera/settings.ts';

type Env = Record<string, string | undefined>;

function hostOf(name: string, text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) throw new PetriError('environment', `${name} must be an http(s) URL.`);
  return `${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`;
}

function hederaHosts(env: Env): string[] {
  const operator = readOperator(env);
  if (!operator) return [];
  // The SDK is slow to load, so it is loaded only for its list of a public network's nodes.
  const sdk = (): typeof import('../../worker/jobs/hedera/sdk.ts') =>
    createRequire(import.meta.url)('../../worker/jobs/hedera/sdk.ts');
  const nodes = operator.nodes ?? sdk().nodesOf(operator);
  return [...nodes.map(({ address }) => address), hostOf('HEDERA_MIRROR_URL', operator.mirror)];
}

/** The servers that these settings have Petri call. With none set, it may call nobody. */
export function outboundHosts(env: Env): string[] {
  const upstream = env.PETRI_UPSTREAM?.trim();
  return [...(upstream ? [hostOf('PETRI_UPSTREAM', upstream)] : []), ...hederaHosts(env)];
}
