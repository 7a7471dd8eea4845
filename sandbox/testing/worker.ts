import { loaderSandbox, walledWorker } from '../../worker/runtime/cloudflare/sandbox.ts';

/** What the sandbox would ask the loader to start for these tests. */
async function codeFor(env, jobs) {
  const asked = Promise.withResolvers();
  const get = (_name, load) => ({ getEntrypoint: () => ({ fetch: () => new Promise(() => asked.resolve(load())) }) });
  loaderSandbox({ get }, env.STATIC_FILES).test(jobs);
  const { limits, modules } = await asked.promise;
  return { limits, main: modules['main.js'] };
}

/** `/typecheck`, `/solve` and `/test` are the sandbox. `/walled` runs a module of the caller's behind the same outer wall. */
export default {
  async fetch(request, env) {
    const operation = new URL(request.url).pathname.slice(1);
    if (operation === 'ping') return Response.json('pong');
    const body = await request.json();
    if (operation === 'code') return Response.json(await codeFor(env, body));
    try {
      if (operation !== 'walled')
        return Response.json(await loaderSandbox(env.LOADER, env.STATIC_FILES)[operation](body));
      return await env.LOADER.load(walledWorker({ 'main.js': body }))
        .getEntrypoint()
        .fetch('http://sandbox/');
    } catch (error) {
      return new Response(error.stack, { status: 500 });
    }
  },
};
