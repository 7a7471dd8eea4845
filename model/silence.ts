/** Just under the five minutes after which Node's own fetch gives up on a silent server. */
export const SILENCE_MS = 290_000;

export class Silence extends Error {}

export function isSilence(error: unknown): boolean {
  return error instanceof Silence || (error instanceof Error && isSilence(error.cause));
}

/** A fetch that gives up when no byte comes for a while. Pings and comments count, though an SDK hides them. */
export function fetchUntilSilent(silenceMs: number): typeof fetch {
  return async (input, init) => {
    const silence = new AbortController();
    async function unlessSilent<T>(waiting: Promise<T>): Promise<T> {
      const timer = setTimeout(() => silence.abort(new Silence(`it was silent for ${silenceMs / 1000} s`)), silenceMs);
      return waiting.finally(() => clearTimeout(timer));
    }

    const signal = AbortSignal.any([silence.signal, ...(init?.signal ? [init.signal] : [])]);
    const response = await unlessSilent(fetch(input, { ...init, signal }));
    const source = response.body?.getReader();
    if (!source) return response;
    const body = new ReadableStream<Uint8Array>({
      async pull(controller) {
        const { done, value } = await unlessSilent(source.read());
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: (reason) => source.cancel(reason),
    });
    return new Response(body, response);
  };
}
