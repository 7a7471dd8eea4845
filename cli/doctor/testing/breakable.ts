// The built worker in real workerd, behind an entry that can give it other settings and broken bindings.
import { readFileSync } from 'node:fs';
import { startHost } from '../../../tests/kits/host.ts';
import { packagePath } from '../../files/package.ts';

/** This runs in workerd, as text. */
function breakable(worker) {
  let change = { settings: {} };
  let changed;

  // Each job runs once for all the deployments, which keeps the tests quick.
  const answers = new Map();
  async function callOnce(worker, url, init) {
    const key = init.body.replace(/\/\/ [0-9a-f-]{36}/, '');
    if (!answers.has(key)) answers.set(key, await (await worker().getEntrypoint().fetch(url, init)).text());
    return new Response(answers.get(key));
  }

  /** `around` stands in front of each call to a loaded worker. */
  const loaderOf = (env, around = (_, call) => call()) => ({
    get: (name, load) => ({
      getEntrypoint: () => ({
        fetch: (url, init) =>
          around({ name, load, job: init.body }, () => callOnce(() => env.LOADER.get(name, load), url, init)),
      }),
    }),
  });

  let calls = 0;
  const running = [];
  const FAULTS = {
    noCompiledModules: async ({ load }, call) => {
      const { modules } = await load();
      if (Object.values(modules).some((module) => module.wasm instanceof WebAssembly.Module))
        throw new Error('A WebAssembly.Module could not be cloned.');
      return call();
    },
    thirtyTwoCalls: (_, call) => (++calls > 32 ? Promise.reject(new Error('Too many invocations.')) : call()),
    threeAtOnce: ({ name }, call) => {
      if (new Set([...running, name]).size > 3) return Promise.reject(new Error('Too many loaded workers.'));
      running.push(name);
      return scheduler
        .wait(20)
        .then(call)
        .finally(() => running.splice(running.indexOf(name), 1));
    },
    smallMemory: ({ name, job }, call) =>
      /jest|python/.test(name) && job.includes('kept') ? Promise.reject(new Error('Memory limit exceeded.')) : call(),
    otherFuel: async ({ name }, call) => {
      const text = await (await call()).text();
      return new Response(name.includes('python') ? text.replace('"fuel":', '"fuel":1') : text);
    },
  };

  function envOf(env) {
    const { settings, without, fault } = change;
    changed ??= { ...env, ...settings, LOADER: loaderOf(env, FAULTS[fault]), [without]: undefined };
    return changed;
  }

  return {
    async fetch(request, env) {
      calls = 0;
      if (new URL(request.url).pathname !== '/change') return worker.fetch(request, envOf(env));
      change = await request.json();
      changed = undefined;
      return new Response();
    },
    queue: worker.queue,
    scheduled: worker.scheduled,
  };
}

/** `change({ settings, without, fault })` holds until the next change. `without` names a binding. */
export async function startBreakable(settings) {
  const bundle = readFileSync(packagePath('dist/worker.js'), 'utf8');
  const exported = [...bundle.matchAll(/([\w$]+) as default\b/g)].at(-1);
  const rest = bundle.slice(exported.index).replace(' as default', ' as unbroken');
  const script = `${bundle.slice(0, exported.index)}${rest}\nexport default (${breakable})(${exported[1]});`;
  const host = await startHost(settings, { script });
  const change = async (how) =>
    (await fetch(`${host.url}/change`, { method: 'POST', body: JSON.stringify(how) })).text();
  return { ...host, change };
}
