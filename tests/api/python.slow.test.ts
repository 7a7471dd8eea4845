import { expect, onTestFinished, test } from 'vitest';
import { CHEAT_SUPPORT, CHEATS } from '../../sandbox/source/python/testing/cheats.ts';
import { pythonJob } from '../../sandbox/source/python/testing/jobs.ts';
import { ORDINARY } from '../../sandbox/source/python/testing/ordinary.ts';
import { RUNAWAYS } from '../../sandbox/source/python/testing/runaways.ts';
import { nodeSandbox } from '../../sandbox/testing/direct.ts';
import { checkout } from '../../worker/runtime/cloudflare/testing/wrangler.ts';
import { startDeno } from '../../worker/runtime/deno/testing/server.ts';
import { ADMIN_TOKEN, hostAt, startHost } from '../kits/host.ts';

const project = checkout();

const jobs = [
  ...RUNAWAYS.map(({ solution, test, fuel, outcome }) =>
    pythonJob(solution, test, { fuel: outcome === 'timeout' ? 1e6 : fuel }),
  ),
  ...Object.values(ORDINARY).map(([solution, test]) => pythonJob(solution, test)),
  ...Object.values(CHEATS).flatMap(({ test, right, wrong }) =>
    [right, ...Object.values(wrong).slice(0, 3)].map((solution) =>
      pythonJob(solution, test, { support: CHEAT_SUPPORT }),
    ),
  ),
  pythonJob('import math, random\ndef f(): return math.exp(random.random()) ** 0.3', 'print(f(), id(f))\nassert f'),
];
const onNode = await nodeSandbox().test(jobs);

test.each([
  ['workerd', startHost],
  ['Deno', startDeno],
])('%s gives the results and fuel that Node gives, though it runs the jobs in another order', async (_, start) => {
  const host = await start();
  onTestFinished(() => host.stop());
  expect((await host.sandbox.test(jobs.toReversed())).toReversed()).toEqual(onNode);
});

test('`wrangler dev` loads Python from the static assets, and does not serve them', async () => {
  const dev = await project.dev('--var', `PETRI_ADMIN_TOKEN:${ADMIN_TOKEN}`);
  expect(await hostAt(dev.url).sandbox.test(jobs.slice(-1))).toEqual(onNode.slice(-1));
  expect((await fetch(`${dev.url}/engine2/python.wasm`)).status).toBe(404);
});
