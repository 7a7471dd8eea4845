import { PetriError } from '../../schema/errors.ts';

type Env = Record<string, string | undefined>;

function hostOf(name: string, text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) throw new PetriError('environment', `${name} must be an http(s) URL.`);
  return `${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`;
}

/** The servers that these settings have Petri call. With none set, it may call nobody. */
export function outboundHosts(env: Env): string[] {
  const upstream = env.PETRI_UPSTREAM?.trim();
  return upstream ? [hostOf('PETRI_UPSTREAM', upstream)] : [];
}
