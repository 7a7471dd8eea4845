// Serves the local ledger under `wrangler dev`. It holds the folder's lock, so `petri` commands use this server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { tickCron } from '../cli/local/cron.ts';
import { blankSecrets, type Runtime, type RuntimeOptions } from '../cli/local/runtime.ts';
import { openStateFolder, stateFolder } from '../cli/local/state-folder.ts';
import { tether } from '../cli/local/tether.ts';
import { PetriError } from '../schema/errors.ts';
import { buildSample } from './sample.ts';

const Ready = z.object({ event: z.literal('DEV_SERVER_READY'), port: z.number() });

async function startWrangler({ folder = '', port = 8787, settings }: RuntimeOptions): Promise<Runtime> {
  // Settings go in a private file, since other users can read a command's arguments.
  const secrets = mkdtempSync(join(tmpdir(), 'petri-'));
  const file = join(secrets, 'settings.env');
  writeFileSync(
    file,
    Object.entries(settings)
      .map(([name, value]) => `${name}='${value}'\n`)
      .join(''),
  );
  const args = [
    'dev',
    '--ip',
    '127.0.0.1',
    '--port',
    String(port),
    '--inspector-port',
    '0',
    '--persist-to',
    folder,
    '--env-file',
    file,
  ];
  const wrangler = spawn(process.execPath, ['node_modules/wrangler/wrangler-dist/cli.js', ...args], {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    // wrangler's explorer would let any program on this machine read and write the database, with no token.
    env: { ...process.env, ...blankSecrets(), X_LOCAL_EXPLORER: 'false' },
  });
  tether(wrangler, 'TERM');
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => wrangler.kill(signal));
  process.on('exit', () => rmSync(secrets, { recursive: true, force: true }));
  wrangler.on('exit', (code) => process.exit(code ?? 130));

  for (;;) {
    const [message] = await once(wrangler, 'message');
    const ready = Ready.safeParse(typeof message === 'string' ? JSON.parse(message) : message);
    if (ready.success)
      return { url: `http://127.0.0.1:${ready.data.port}`, pid: wrangler.pid, stop: async () => void wrangler.kill() };
  }
}

const { values } = parseArgs({ options: { port: { type: 'string', default: '8787' } } });
buildSample([], 'ignore');
try {
  const { url } = await openStateFolder(stateFolder(), {
    serving: true,
    port: Number(values.port),
    start: startWrangler,
  });
  tickCron(url);
  console.log(`The sample tree is at ${url}/t/petri-main`);
} catch (error) {
  if (!(error instanceof PetriError)) throw error;
  console.error(`petri: ${error.message}`);
  process.exit(error.exitCode);
}
