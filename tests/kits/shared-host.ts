import { ADMIN_TOKEN, seedNamed, startHost } from './host.ts';

const NO_LIMIT = '1000000';

let starting;

/**
 * One workerd for all the test files that this process runs, with its typechecks cached. It holds their trees too, so
 * a test that lists trees, reads the logs or stops its server starts its own. Its host key is `keyNamed('host')`.
 */
export async function sharedHost() {
  starting ??= startHost({
    PETRI_HOST_KEY: seedNamed('host'),
    PETRI_REQUESTS_PER_ADDRESS: NO_LIMIT,
    PETRI_BAD_REQUESTS_PER_ADDRESS: NO_LIMIT,
    PETRI_MAX_WAITING: NO_LIMIT,
    PETRI_MB_PER_DAY: NO_LIMIT,
    PETRI_WRITES_PER_KEY: NO_LIMIT,
    PETRI_WRITES_PER_ADDRESS: NO_LIMIT,
    PETRI_VERSIONS_PER_DAY: NO_LIMIT,
  });
  const { url, client, admin, sandbox } = await starting;
  return { url, client, admin, sandbox };
}

/** The same worker, in place of the one that a command would start for its sandbox. */
export async function sharedScratchServer() {
  return { url: (await sharedHost()).url, token: ADMIN_TOKEN, serving: false };
}
