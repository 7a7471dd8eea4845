/**
 * Hands messages to `consume` in their order, `width` at a time. It keeps nothing across a restart, because the
 * ledger sends a lost check again, and the cron its own work. `consume` must not reject.
 */
export function memoryQueue<T>(width: number, consume: (message: T) => Promise<void>): (message: T) => Promise<void> {
  const waiting: T[] = [];
  let consumers = 0;

  async function drain(): Promise<void> {
    for (let message = waiting.shift(); message !== undefined; message = waiting.shift()) await consume(message);
    consumers--;
  }

  return async (message) => {
    waiting.push(message);
    if (consumers === width) return;
    consumers++;
    setTimeout(drain);
  };
}
