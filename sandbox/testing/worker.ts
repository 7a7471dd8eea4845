import { loaderSandbox, walledWorker } from '../../worker/runtime/cloudflare/sandbox.ts';

/** `/typecheck`, `/solve` and `/test` are the sandbox. `/walled` runs a module of the caller's behind the same outer wall. */
export default {
  async fetch(request, env) {
    const operation = new URL(request.url).pathname.slice(1);
    if (operation === 'ping') return Response.json('pong');
    const body = await request.json();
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
