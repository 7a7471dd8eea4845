import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { type Bytes, sha256Hex, utf8 } from '../../../schema/bytes.ts';
import { DigestAnswer } from '../../../schema/views.ts';
import { DIGEST_TOKENS } from '../../../tree/views/digest/digest.ts';
import { progressOf } from '../../jobs/hedera/progress.ts';
import { digestAt } from '../../ledger/digests.ts';
import { appendsSeen, ask, requireTree } from '../../ledger/remote.ts';
import { perPlatform } from '../../platform/platform.ts';
import { Throttle } from '../../platform/throttle.ts';
import { callerOf } from '../request/context.ts';
import { cacheControl, type Input, notModified, type Route, route, whole } from '../request/route.ts';

const Query = z.object({
  at: whole(1, 1e15).optional().describe('The digest as it stood at this entry'),
  maxTokens: whole(1, 100_000).default(DIGEST_TOKENS),
});

interface Cached {
  answer: DigestAnswer;
  /** The text, encoded once. */
  bytes: Bytes;
  hash: string;
  appends: number;
  expires: number;
}

/** An append through this isolate ends a cached digest at once. One through another isolate shows within about this time. */
const FRESH_MS = 1000;
const CACHED_DIGESTS = 32;

const caches = perPlatform(() => new LRUCache<string, Cached>({ max: CACHED_DIGESTS }));
const pastReads = perPlatform(() => new Throttle(60, 'uncached past digests a minute for an address'));

async function compute({ c, platform, tree, query }: Input<z.infer<typeof Query>, undefined>): Promise<DigestAnswer> {
  if (query.at !== undefined) {
    await requireTree(platform, tree);
    pastReads(platform).take(callerOf(c));
    return digestAt(platform, tree, query.at, query.maxTokens);
  }
  const { topic, ...digest } = await ask(platform, tree, 'digest', query.maxTokens);
  return { ...digest, ...(await progressOf(platform, { tree, seq: digest.seq, topic })) };
}

function encode(text: string): Pick<Cached, 'bytes' | 'hash'> {
  const bytes = utf8(text);
  return { bytes, hash: sha256Hex(bytes).slice(0, 32) };
}

async function cachedDigest(input: Input<z.infer<typeof Query>, undefined>): Promise<Cached> {
  const { platform, tree, query } = input;
  const cache = caches(platform);
  const key = `${query.at}/${query.maxTokens}/${tree}`;
  const appends = appendsSeen(platform, tree);
  const now = Date.now();
  const cached = cache.get(key);
  if (cached && (query.at !== undefined || (cached.appends === appends && now < cached.expires))) return cached;
  // One request asks the ledger whether anything has changed, and meanwhile the others keep this answer.
  if (cached && now < cached.expires + FRESH_MS) cached.expires = now + FRESH_MS / 10;
  const answer = await compute(input);
  const { bytes, hash } = answer.text === cached?.answer.text ? cached : encode(answer.text);
  const fresh = { answer, bytes, hash, appends, expires: now + FRESH_MS };
  cache.set(key, fresh);
  return fresh;
}

async function serve(input: Input<z.infer<typeof Query>, undefined>, json: boolean): Promise<Response> {
  const { c, platform, query } = input;
  const { answer, bytes, hash } = await cachedDigest(input);
  const anchored = String(answer.anchor?.seq ?? 0);
  const etag = json ? `"${hash}-${anchored}-${answer.anchoring?.length ?? 0}"` : `"${hash}"`;
  const headers = {
    etag,
    'cache-control': cacheControl(platform, query.at !== undefined),
    'petri-seq': String(answer.seq),
    ...(query.at === undefined ? { 'petri-anchored-seq': anchored } : {}),
  };
  const unchanged = notModified(c, headers);
  if (unchanged) return unchanged;
  const type = json ? 'application/json' : 'text/plain; charset=utf-8';
  return new Response(json ? JSON.stringify(answer) : bytes, { headers: { ...headers, 'content-type': type } });
}

export const digestRoutes: Route[] = [
  route(
    {
      name: 'getDigest',
      method: 'get',
      path: '/v1/trees/:tree/digest',
      summary: 'What won, what failed and what nobody has tried. Read it before you propose.',
      query: Query,
      response: 'text/plain',
    },
    (input) => serve(input, false),
  ),
  route(
    {
      name: 'getDigestJson',
      method: 'get',
      path: '/v1/trees/:tree/digest.json',
      summary: "The digest's text, with its totals and area map as data",
      query: Query,
      response: DigestAnswer,
    },
    (input) => serve(input, true),
  ),
];
