let id: string | undefined;

/** Names this isolate or process. It outlasts the eviction of a ledger, but not a restart of the server. */
export function processId(): string {
  id ??= crypto.randomUUID();
  return id;
}
