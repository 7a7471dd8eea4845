import type { Sandbox } from '../sandbox/api.ts';
import type { Operation } from '../sandbox/routed.ts';
import type { Connection } from './connection.ts';

/** The sandbox of a worker on this machine. The connection must hold its admin token. */
export function workerSandbox(connection: Connection): Sandbox {
  const run = async <Result>(operation: Operation, job: unknown): Promise<Result> =>
    JSON.parse(await connection.text(`/v1/admin/sandbox/${operation}`, job));
  return {
    typecheck: (job) => run('check', job),
    solve: (job) => run('solve', job),
    test: (jobs) => run('test', jobs),
  };
}
