import { spawn } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { packagePath } from '../../../../cli/files/package.ts';
import { OFFLINE } from '../../../../scripts/offline.js';

/** A scratch checkout with the real wrangler.toml, so that wrangler reads and writes nothing of the developer's. */
export function checkout() {
  const dir = mkdtempSync(join(tmpdir(), 'petri-test-'));
  copyFileSync(packagePath('wrangler.toml'), join(dir, 'wrangler.toml'));
  for (const name of ['dist', 'sandbox', 'schema', 'scripts', 'worker'])
    symlinkSync(packagePath(name), join(dir, name));
  const stops = [];
  afterAll(async () => {
    await Promise.all(stops.map((stop) => stop()));
    rmSync(dir, { recursive: true, force: true });
  });

  function wrangler(...args) {
    const child = spawn(process.execPath, [packagePath('node_modules/wrangler/wrangler-dist/cli.js'), ...args], {
      cwd: dir,
      env: { PATH: process.env.PATH, HOME: dir, NO_COLOR: '1', ...OFFLINE },
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    });
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => (output += text));
    const done = new Promise((resolve) => child.on('close', (code) => resolve({ code, output })));
    const stop = () => {
      child.kill('SIGINT');
      return done;
    };
    stops.push(stop);
    return { child, done, stop };
  }

  /** Starts `wrangler dev` on free ports, and waits until it serves. */
  function dev(...args) {
    const { child, done, stop } = wrangler('dev', '--ip', '127.0.0.1', '--port', '0', '--inspector-port', '0', ...args);
    return new Promise((resolve, reject) => {
      child.on('message', (message) => {
        const { event, port } = typeof message === 'string' ? JSON.parse(message) : message;
        if (event === 'DEV_SERVER_READY') resolve({ url: `http://127.0.0.1:${port}`, stop });
      });
      done.then(({ output }) => reject(new Error(`wrangler dev ended:\n${output}`)));
    });
  }

  return { dir, run: (...args) => wrangler(...args).done, dev };
}
