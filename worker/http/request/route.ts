// A route's schemas both parse its requests and describe it in /openapi.json.
import { z } from 'zod';
import { parseShape } from '../../../schema/parse.ts';
import type { Platform } from '../../platform/platform.ts';
import { requireAdmin } from './access.ts';
import { readJsonBody } from './body.ts';
import type { AppContext } from './context.ts';

interface Description {
  /** The operation's id in /openapi.json. */
  name: string;
  method: 'get' | 'post';
  /** Such as `/v1/trees/:tree`. */
  path: string;
  summary: string;
  admin?: boolean;
  /** Lifts the limits on the body. Only for an admin route. */
  anySize?: boolean;
  status?: 200 | 201 | 202;
  /** The query can ask for plain text in place of JSON. */
  alsoText?: boolean;
}

export interface Route extends Description {
  query?: z.ZodType;
  body?: z.ZodType;
  /** A schema for JSON, or else a media type. */
  response: z.ZodType | string;
  handle(c: AppContext): Promise<Response>;
}

export interface Input<Query, Body> {
  c: AppContext;
  platform: Platform;
  /** The path's `:tree` and `:id`, or empty where it has none. */
  tree: string;
  id: string;
  query: Query;
  body: Body;
}

interface Spec<Query, Body, Output> extends Description {
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  response: z.ZodType<Output> | string;
}

export function route<Query = undefined, Body = undefined, Output = never>(
  spec: Spec<Query, Body, Output>,
  handler: (input: Input<Query, Body>) => Promise<NoInfer<Output> | Response>,
): Route {
  const querySchema = spec.query ?? z.custom<Query>();
  const bodySchema = spec.body ?? z.custom<Body>();
  return {
    ...spec,
    async handle(c) {
      if (spec.admin) requireAdmin(c);
      const query = parseShape(querySchema, spec.query && c.req.query(), 'The query');
      const body = parseShape(
        bodySchema,
        spec.body && (await readJsonBody(c.req.raw, spec.anySize)),
        'The request body',
      );
      const tree = c.req.param('tree') ?? '';
      const id = c.req.param('id') ?? '';
      const output = await handler({ c, platform: c.env.platform, tree, id, query, body });
      if (output instanceof Response) return output;
      return c.body(JSON.stringify(output), spec.status ?? 200, { 'content-type': 'application/json' });
    },
  };
}

/** A whole number in a query. */
export const whole = (min: number, max: number): z.ZodCoercedNumber => z.coerce.number().int().min(min).max(max);

export const After = whole(0, 1e15).default(0);

/** What an answer may be cached as. Only a public server's goes in a shared cache. */
export function cacheControl(platform: Platform, forever: boolean): string {
  const scope = platform.config.readers === 'anyone' ? 'public' : 'private';
  return forever ? `${scope}, max-age=31536000, immutable` : `${scope}, no-cache`;
}

/** The answer for a caller that already holds this ETag, in its strong form or the weak one that compression gives. */
export function notModified(c: AppContext, headers: { etag: string }): Response | undefined {
  const held = c.req.header('if-none-match')?.includes(headers.etag);
  return held ? new Response(null, { status: 304, headers }) : undefined;
}
