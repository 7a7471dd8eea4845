import { PetriError } from '../../../schema/errors.ts';
import { lastingFault } from '../../platform/faults.ts';
import { logError } from '../../platform/log.ts';

/** Any failure as a refusal that is safe to show. An unexpected one is logged, and its text is not served. */
export function asPetriError(error: unknown, request: Request): PetriError {
  if (error instanceof PetriError) return error;
  logError('request-failed', error, { method: request.method, path: new URL(request.url).pathname.slice(0, 200) });
  return (
    lastingFault(error) ?? new PetriError('internal', 'The server failed. It is safe to send the same request again.')
  );
}

export function problemResponse({ code, status, message, retryAfter }: PetriError): Response {
  const headers = new Headers({ 'content-type': 'application/problem+json', 'cache-control': 'no-store' });
  if (retryAfter !== undefined || status === 503) headers.set('retry-after', String(retryAfter ?? 1));
  if (code === 'unauthorized') headers.set('www-authenticate', 'Basic realm="Petri", charset="UTF-8"');
  const title = code.replaceAll('-', ' ');
  return new Response(JSON.stringify({ type: 'about:blank', title, status, code, detail: message }), {
    status,
    headers,
  });
}
