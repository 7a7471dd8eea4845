import { tick } from '../cron.ts';
import { ADMIN_TOKEN, seedNamed, startHost } from '../host.ts';

/** The ways to set a running verifier's worker to work. */
export function verifierAt(url) {
  return {
    async run(body = {}, token = ADMIN_TOKEN) {
      const headers = { authorization: `Bearer ${token}` };
      const response = await fetch(`${url}/v1/verifier/run`, { method: 'POST', headers, body: JSON.stringify(body) });
      return response.json();
    },
    tick: () => tick(url),
  };
}

/** A verifier's worker with the key of this name. */
export async function startVerifier(name, upstream, settings = {}, options = {}) {
  const worker = await startHost(
    { PETRI_VERIFIER_KEY: seedNamed(name), PETRI_UPSTREAM: upstream, ...settings },
    options,
  );
  return { ...worker, ...verifierAt(worker.url) };
}
