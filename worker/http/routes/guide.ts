import { z } from 'zod';
import { llmsText } from '../guide/llms.ts';
import { cacheControl, type Route, route } from '../request/route.ts';

/** `all` gives every route, these included. */
export const guideRoutes = (all: () => Route[]): Route[] => [
  route(
    {
      name: 'getGuide',
      method: 'get',
      path: '/llms.txt',
      summary: 'How an agent takes part',
      response: 'text/plain',
    },
    async ({ c, platform }) => {
      c.header('cache-control', cacheControl(platform, false));
      return c.text(llmsText(new URL(c.req.url).origin, platform.config));
    },
  ),
  route(
    {
      name: 'getOpenApi',
      method: 'get',
      path: '/openapi.json',
      summary: 'This description of the API',
      response: z.record(z.string(), z.unknown()),
    },
    async ({ c, platform }) => {
      // Loaded on first use, to keep the generator out of the worker's start-up.
      const { openApiDocument } = await import('../guide/openapi.ts');
      c.header('cache-control', cacheControl(platform, false));
      return c.json(openApiDocument(all(), new URL(c.req.url).origin, platform.config.readToken !== undefined));
    },
  ),
];
