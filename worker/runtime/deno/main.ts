// The server's entry. scripts/deno.ts bundles it, and runs it with only the permissions that it needs.

import { readFileSync } from 'node:fs';
import process from 'node:process';
import { cacheTypechecks } from '../../../sandbox/typecheck-cache.ts';
import { messageOf, PetriError } from '../../../schema/errors.ts';
import { CRON_MS } from '../../../schema/limits.ts';
import { migrate } from '../../db/migrate.ts';
import { MIGRATIONS } from '../../db/migrations.ts';
import { openObjects } from '../../db/old-layout.ts';
import { localSql, sqliteDatabase } from '../../db/sqlite.ts';
import { app } from '../../http/app.ts';
import { runScheduled } from '../../jobs/scheduled.ts';
import { readConfig } from '../../platform/config.ts';
import { log, logError } from '../../platform/log.ts';
import type { Platform } from '../../platform/platform.ts';
import { fileBucket } from './bucket.ts';
import { openDatabase } from './database.ts';
import { hostAndPort, type Options, parseOptions, requireChoice } from './options.ts';
import { startPlatform } from './platform.ts';
import { throughProxy } from './proxy.ts';
import { threadSandbox } from './threads.ts';

async function runCron(platform: Platform): Promise<void> {
  await runScheduled(platform);
  setTimeout(runCron, CRON_MS, platform);
}

function listen(platform: Platform, { host, port, state, 'address-header': header }: Options): void {
  const onListen = (bound: Deno.NetAddr): void =>
    log('listening', { url: `http://${hostAndPort(host, bound.port)}`, state });
  try {
    Deno.serve({ hostname: host, port, onListen }, async (received, { remoteAddr }) => {
      const direct = { request: received, address: remoteAddr.hostname };
      const { request, address } = header ? throughProxy(direct, header) : direct;
      return app.fetch(request, { platform, address });
    });
  } catch (error) {
    throw new PetriError(
      'environment',
      `Could not listen on ${hostAndPort(host, port)}: ${messageOf(error)}. Choose another --port or --host.`,
    );
  }
}

async function serve(options: Options): Promise<void> {
  const config = readConfig(Deno.env.toObject());
  requireChoice(options, config);
  const sqlite = openDatabase(options.state);
  const db = sqliteDatabase(sqlite);
  await migrate(db, MIGRATIONS);
  const sandbox = threadSandbox(new URL('thread.js', import.meta.url), (name) =>
    readFileSync(new URL(`../${name}`, import.meta.url)),
  );
  const objects = openObjects(fileBucket(options.state), db);
  const platform = await startPlatform({ db, objects, config, sandbox: cacheTypechecks(sandbox) }, localSql(sqlite));
  listen(platform, options);

  // A batch runs in one turn of this thread, so a signal never lands inside one.
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      sqlite.close();
      process.exit(0);
    });
  }
  void runCron(platform);
}

// A stray rejection ends only its own request on Cloudflare, and must not end the whole server here.
addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  logError('unhandled-rejection', event.reason);
});

serve(parseOptions(Deno.args)).catch((error: unknown) => {
  console.error(`petri: ${messageOf(error)}`);
  process.exit(error instanceof PetriError ? error.exitCode : 5);
});
