// Runs batches of SQL on workerd's D1, whose answers count the rows read and written as Cloudflare bills them.

interface D1 {
  prepare(sql: string): { bind(...params: unknown[]): unknown };
  batch(statements: unknown[]): Promise<unknown>;
}

export class LedgerObject {}

export default {
  async fetch(request: Request, { DB }: { DB: D1 }): Promise<Response> {
    const queries: { sql: string; params: unknown[] }[] = await request.json();
    return Response.json(await DB.batch(queries.map(({ sql, params }) => DB.prepare(sql).bind(...params))));
  },
  queue: (): void => {},
};
