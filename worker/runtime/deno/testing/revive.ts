// Run by Deno. Prints what each call to a fragile thread gives.
import { threadSandbox } from '../threads.ts';

const sandbox = threadSandbox(new URL('fragile-thread.ts', import.meta.url), () => new Uint8Array());
const call = (job) => sandbox.solve({ engine: 2, ...job }).catch((error) => error.message);

console.log(
  JSON.stringify([
    await call({}),
    await call({}),
    ...(await Promise.all([call({ die: true }), call({})])),
    await call({}),
  ]),
);
Deno.exit(0);
