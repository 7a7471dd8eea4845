export interface Incoming {
  request: Request;
  address: string;
}

/**
 * A request as its caller sent it to the operator's proxy. A proxy adds its own word after whatever the caller wrote
 * in the header, so only the last is believed.
 */
export function throughProxy({ request, address }: Incoming, header: string): Incoming {
  const last = (name: string): string | undefined => request.headers.get(name)?.split(',').at(-1)?.trim();
  const secure = last('x-forwarded-proto') === 'https';
  return {
    request: secure ? new Request(request.url.replace(/^http:/, 'https:'), request) : request,
    address: last(header) || address,
  };
}
