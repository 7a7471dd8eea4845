// Where a Hedera topic is read from.
import { z } from 'zod';
import { parseSettings, setting } from '../../schema/environment.ts';
import { PetriError } from '../../schema/errors.ts';
import { Network } from '../../schema/messages.ts';

const PUBLIC_MIRRORS = {
  mainnet: 'https://mainnet.mirrornode.hedera.com',
  testnet: 'https://testnet.mirrornode.hedera.com',
  previewnet: 'https://previewnet.mirrornode.hedera.com',
};

const MirrorUrl = z
  .string()
  .refine((url) => /^https?:\/\/[^@?#]+$/.test(url) && URL.canParse(url), 'must be an http or https URL')
  .transform((url) => url.replace(/\/+$/, '').replace(/\/api\/v1$/, ''));

const ReaderSettings = z.object({
  HEDERA_NETWORK: setting(
    z.string().toLowerCase().pipe(z.enum(Network.options, 'must be mainnet, testnet, previewnet or local')),
  ),
  HEDERA_MIRROR_URL: setting(MirrorUrl),
});

/** The network that these settings are for. It has no default, so that nothing is ever paid for by accident. */
export function networkSetting(env: object): Network | undefined {
  const { HEDERA_NETWORK, HEDERA_MIRROR_URL } = parseSettings(ReaderSettings, env, 'The Hedera');
  if (HEDERA_MIRROR_URL && !HEDERA_NETWORK)
    throw new PetriError('environment', 'HEDERA_MIRROR_URL is set. Say which network it mirrors in HEDERA_NETWORK.');
  return HEDERA_NETWORK;
}

/** Where to read `network`. It comes from these settings or is the well-known one, so a host never chooses it. */
export function mirrorUrl(env: object, network: Network): string {
  const own = networkSetting(env);
  if (own && own !== network)
    throw new PetriError(
      'environment',
      `The topic is on ${network}, but HEDERA_NETWORK is ${own}. Change or unset the HEDERA_ settings.`,
    );
  const given = parseSettings(ReaderSettings, env, 'The Hedera').HEDERA_MIRROR_URL;
  if (given) return given;
  if (network !== 'local') return PUBLIC_MIRRORS[network];
  throw new PetriError(
    'environment',
    'The network is `local`: a stand-in, which proves nothing to anyone else. If you run it yourself, set HEDERA_NETWORK=local and HEDERA_MIRROR_URL.',
  );
}
