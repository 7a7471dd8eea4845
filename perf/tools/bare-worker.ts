// The ceiling: one Hono route that does nothing, under the same bindings as the real worker.
import { Hono } from 'hono';

const app = new Hono().get('/', (c) => c.json({ ok: true }));

export class LedgerObject {}

export default { fetch: app.fetch, queue: (): void => {} };
