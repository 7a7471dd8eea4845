import { randomSeed, type Signer, signerFromSeed } from '../../schema/keys.ts';
import { type Platform, perPlatform } from '../platform/platform.ts';
import { keepFirstNote } from './notes.ts';

const cached = perPlatform((): { signer?: Signer } => ({}));

/** The server's own key. With no secret set, one is made on first use and kept in the database. */
export async function hostSigner(platform: Pick<Platform, 'db' | 'config'>): Promise<Signer> {
  const cache = cached(platform);
  cache.signer ??= await signerFromSeed(
    platform.config.hostSeed ?? (await keepFirstNote(platform.db, 'host-key', randomSeed())),
  );
  return cache.signer;
}
