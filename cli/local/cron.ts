import { CRON_MS } from '../../schema/limits.ts';

/** A local worker fires no cron by itself, so this asks it to. Gives the function that stops it. */
export function tickCron(url: string, periodMs = CRON_MS): () => void {
  // The worker logs its own failures, and the next tick makes up for one that did not arrive.
  const tick = (): Promise<unknown> =>
    fetch(`${url}/cdn-cgi/local/scheduled`)
      .then((response) => response.text())
      .catch(() => {});
  const timer = setInterval(tick, periodMs).unref();
  return () => clearInterval(timer);
}
