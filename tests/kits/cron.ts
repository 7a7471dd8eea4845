import { ADMIN_TOKEN } from './host.ts';

/**
 * Fires a local worker's cron, and waits for its sweeps and then for the first piece of each tree's work. The local
 * queue takes one message at a time, so a probe arrives after all that was sent before it.
 */
export async function tick(url) {
  const fired = await fetch(`${url}/cdn-cgi/local/scheduled`);
  if (!fired.ok) throw new Error(await fired.text());
  await fired.text();
  const probe = { method: 'POST', headers: { authorization: `Bearer ${ADMIN_TOKEN}` } };
  for (let arrived = 0; arrived < 2; ) {
    const answer = await (await fetch(`${url}/v1/admin/queue/probe`, probe)).json();
    if (answer.delivered === undefined) throw new Error(answer.detail);
    if (answer.delivered) arrived++;
  }
}
