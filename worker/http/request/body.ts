import { PetriError } from '../../../schema/errors.ts';
import { LIMITS } from '../../../schema/limits.ts';
import { parseJson } from '../../../schema/parse.ts';

const tooLarge = (): PetriError =>
  new PetriError('too-large', 'The request body is over the limit of 8 MB. Send less in one request.');

async function readUnsized(body: ReadableStream<Uint8Array<ArrayBuffer>>, maxBytes: number): Promise<ArrayBuffer> {
  const parts: Uint8Array<ArrayBuffer>[] = [];
  const reader = body.getReader();
  for (let size = 0; ; ) {
    const { done, value } = await reader.read();
    if (done) return new Response(new Blob(parts)).arrayBuffer();
    size += value.length;
    if (size > maxBytes) {
      reader.releaseLock();
      throw tooLarge();
    }
    parts.push(value);
  }
}

/** The body as JSON, whatever its Content-Type says, since `curl -d` calls everything a form. */
export async function readJsonBody(request: Request, anySize = false): Promise<unknown> {
  const maxBytes = anySize ? Number.POSITIVE_INFINITY : LIMITS.bodyBytes;
  const declared = request.headers.get('content-length');
  if (Number(declared) > maxBytes) throw tooLarge();
  let text: string;
  try {
    const bytes = await (declared === null && request.body
      ? readUnsized(request.body, maxBytes)
      : request.arrayBuffer());
    text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: false }).decode(bytes);
  } catch (error) {
    throw error instanceof PetriError
      ? error
      : new PetriError('bad-input', 'The request body is cut short or is not UTF-8.');
  }
  return parseJson(text, 'The request body', anySize ? undefined : LIMITS.bodyValues);
}

const DISCARD_BYTES = 8 * LIMITS.bodyBytes;
const DISCARD_MS = 2000;

/**
 * Reads off what is left of a refused request, within bounds. workerd resets a connection that has bytes unread, and
 * a caller that is still sending would get a broken pipe in place of its answer.
 */
export async function discardBody({ body, headers }: Request): Promise<void> {
  if (!body || body.locked || Number(headers.get('content-length')) > DISCARD_BYTES) return;
  const reader = body.getReader();
  const timer = setTimeout(() => reader.cancel().catch(() => {}), DISCARD_MS);
  try {
    for (let size = 0; size <= DISCARD_BYTES; ) {
      const { done, value } = await reader.read();
      if (done) return;
      size += value.length;
    }
  } catch {
    // The caller has gone.
  } finally {
    clearTimeout(timer);
  }
}
