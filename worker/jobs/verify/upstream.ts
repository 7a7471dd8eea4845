// What a verifier's own worker is set up with. Its upstream comes from the settings, and never from a request.
import { z } from 'zod';
import { PetriClient } from '../../../client/client.ts';
import type { Sandbox } from '../../../sandbox/api.ts';
import { parseSettings, setting } from '../../../schema/environment.ts';
import { PetriError } from '../../../schema/errors.ts';
import { type Signer, signerFromSeed } from '../../../schema/keys.ts';
import { Seed } from '../../platform/config.ts';
import type { Platform } from '../../platform/platform.ts';
import { Budget, PIECE } from './budget.ts';

function isBaseUrl(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && !(url.username || url.password || url.search || url.hash);
}

const BaseUrl = z
  .string()
  .refine(isBaseUrl, "must be a server's base URL, such as https://petri.example.com, with no token in it")
  .transform((text) => new URL(text).href.replace(/\/+$/, ''));

const Settings = z.object({
  PETRI_VERIFIER_KEY: setting(Seed),
  PETRI_UPSTREAM: setting(BaseUrl),
  PETRI_UPSTREAM_TOKEN: setting(z.string().regex(/^[ -~]+$/, 'must be printable ASCII')),
});

/** An upstream that stops answering must not hold a tree for ever. */
const ANSWER_MS = 60_000;

export interface Verifier {
  platform: Platform;
  signer: Signer;
  /** These two count their calls against the budget. */
  upstream: PetriClient;
  sandbox: Sandbox;
  budget: Budget;
}

/** For one invocation. It gives nothing on a server that is not a verifier. */
export async function verifierOf(platform: Platform, limits = PIECE): Promise<Verifier | undefined> {
  const given = parseSettings(Settings, platform.config.env);
  const { PETRI_VERIFIER_KEY: seed, PETRI_UPSTREAM: url, PETRI_UPSTREAM_TOKEN: token } = given;
  if (!seed && !url) return undefined;
  if (!seed || !url) {
    const unset = seed ? 'PETRI_UPSTREAM' : 'PETRI_VERIFIER_KEY';
    throw new PetriError('environment', `A verifier also needs ${unset}. Set it, then start the worker again.`);
  }
  const budget = new Budget(limits);
  const upstream = new PetriClient({
    url,
    token,
    // A redirect would let the upstream aim this worker, and its token, at another address.
    send: (path, call) =>
      budget.call(() => fetch(url + path, { ...call, redirect: 'manual', signal: AbortSignal.timeout(ANSWER_MS) })),
  });
  return { platform, signer: await signerFromSeed(seed), upstream, sandbox: budget.metered(platform.sandbox), budget };
}
