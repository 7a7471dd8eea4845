import { ADMIN_TOKEN, seedNamed, startHost } from './host.ts';

const NO_LIMIT = '1000000';

/** By the worker's bundle, since a file may choose another: see remembering.ts. */
const hosts = new Map();

/**
 * One workerd for all the test files that this process runs, with its typechecks cached. It holds their trees too, so
 * a test that lists trees, reads the logs or stops its server starts its own. Its host key is `keyNamed('host')`.
 */
export async function sharedHost() {
  const bundle = process.env.PETRI_WORKER;
  const starting =
    hosts.get(bundle) ??
    startHost({
      PETRI_HOST_KEY: seedNamed('host'),
      PETRI_REQUESTS_PER_ADDRESS: NO_LIMIT,
      PETRI_BAD_REQUESTS_PER_ADDRESS: NO_LIMIT,
      PETRI_MAX_WAITING: NO_LIMIT,
      PETRI_MB_PER_DAY: NO_LIMIT,
      PETRI_WRITES_PER_KEY: NO_LIMIT,
      PETRI_WRITES_PER_ADDRESS: NO_LIMIT,
      PETRI_VERSIONS_PER_DAY: NO_LIMIT,
    });
  hosts.set(bundle, starting);
  const { url, client, admin, sandbox } = await starting;
  return { url, client, admin, sandbox };
}

/** The same worker, in place of the one that a command would start for its sandbox. */
export async function sharedScratchServer() {
  return { url: (await sharedHost()).url, token: ADMIN_TOKEN, serving: false };
}
