import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { bundleForDeno } from '../../../../scripts/deno/bundle.ts';
import { denoPath, serveArguments } from '../../../../scripts/deno/command.ts';
import { hostAt, OPEN_SETTINGS } from '../../../../tests/kits/host.ts';

/** Starts Deno with these arguments. `url` resolves once it listens, and `done` once it has ended. */
export function runDeno(args, settings = {}, options = {}) {
  const { PETRI_CORPUS: _corpus, PETRI_CHROMIUM: _chromium, PETRI_WORKER: _worker, ...inherited } = process.env;
  const child = spawn(denoPath(), args, { env: { ...inherited, NO_COLOR: '1', ...settings }, ...options });
  const logs = [];
  const done = once(child, 'close').then(([code]) => ({ code, output: logs.join('\n') }));
  const url = new Promise((resolve, reject) => {
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on('line', (line) => {
        logs.push(line);
        if (line.includes('"event":"listening"')) resolve(JSON.parse(line).url);
      });
    }
    done.then(({ code, output }) => reject(new Error(`Deno exited ${code}:\n${output}`)));
  });
  url.catch(() => {});
  const stop = (signal = 'SIGTERM') => {
    child.kill(signal);
    return done;
  };
  return { url, done, logs, stop };
}

/** As `startHost`, on Deno, with the arguments and permissions that `deno task serve` gives it. */
export async function startDeno(given = {}, { folder, args = [] } = {}) {
  await bundleForDeno();
  const state = folder ?? mkdtempSync(join(tmpdir(), 'petri-deno-'));
  const settings = { ...OPEN_SETTINGS, ...given };
  const deno = runDeno(serveArguments(['--port=0', `--state=${state}`, ...args], settings, state), settings);
  if (!folder) deno.done.then(() => rmSync(state, { recursive: true, force: true }));
  return { ...deno, ...hostAt(await deno.url, settings.PETRI_READ_TOKEN) };
}
