// The parts of Deno's own API that this folder uses. The rest is web-standard, or Node's.

declare namespace Deno {
  interface NetAddr {
    hostname: string;
    port: number;
  }

  const args: string[];
  const env: { toObject(): Record<string, string> };

  function serve(
    options: NetAddr & { onListen(address: NetAddr): void },
    handler: (request: Request, info: { remoteAddr: NetAddr }) => Promise<Response>,
  ): unknown;
}

interface WorkerOptions {
  deno?: { permissions: 'none' };
}
