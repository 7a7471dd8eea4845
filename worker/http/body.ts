import { PetriError } from '../../schema/errors.ts';
import { LIMITS } from '../../schema/limits.ts';
import { parseJson } from '../../schema/parse.ts';

const tooLarge = (): PetriError =>
  new PetriError('too-large', 'The request body is over the limit of 8 MB. Send less in one request.');

async function readUnsized(body: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<ArrayBuffer> {
  const parts: Uint8Array<ArrayBuffer>[] = [];
  const reader = body.getReader();
  for (let size = 0; ; ) {
    const { done, value } = await reader.read();
    if (done) return new Response(new Blob(parts)).arrayBuffer();
    size += value.length;
    if (size > LIMITS.bodyBytes) throw tooLarge();
    parts.push(value);
  }
}

/** The body as JSON, whatever its Content-Type says, since `curl -d` calls everything a form. */
export async function readJsonBody(request: Request): Promise<unknown> {
  const declared = request.headers.get('content-length');
  if (Number(declared) > LIMITS.bodyBytes) throw tooLarge();
  let text: string;
  try {
    const bytes = await (declared === null && request.body ? readUnsized(request.body) : request.arrayBuffer());
    text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: false }).decode(bytes);
  } catch (error) {
    throw error instanceof PetriError
      ? error
      : new PetriError('bad-input', 'The request body is cut short or is not UTF-8.');
  }
  return parseJson(text, 'The request body');
}
