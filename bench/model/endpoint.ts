import { PetriError } from '../../schema/errors.ts';
import { SAMPLE_MODEL } from '../../schema/settings.ts';

const PROVIDER_URL = 'https://api.anthropic.com';

export interface EndpointSettings {
  apiKey?: string;
  baseUrl?: string;
}

export interface Endpoint {
  url: string;
  key: string;
}

export function parseEndpoint({ apiKey = '', baseUrl = '' }: EndpointSettings): Endpoint {
  const key = apiKey.trim();
  const url = URL.parse(baseUrl.trim() || PROVIDER_URL);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw new PetriError(
      'environment',
      "ANTHROPIC_BASE_URL must be a server's base URL, such as http://127.0.0.1:11434. A key goes in ANTHROPIC_API_KEY.",
    );
  }
  if (!key && url.origin === PROVIDER_URL) {
    throw new PetriError(
      'environment',
      'This calls a model, and there is no key. Set ANTHROPIC_API_KEY, or ANTHROPIC_BASE_URL for a local model server.',
    );
  }
  if (/[^!-~]/.test(key))
    throw new PetriError(
      'environment',
      'ANTHROPIC_API_KEY holds a space or a character that no key has. Copy it again.',
    );
  // Given no key at all, the SDK would look for other credentials and send those to this server.
  return { url: url.href.replace(/(\/v1)?\/*$/, ''), key: key || 'none' };
}

/** A server can echo the key back. A plain word is a local server's placeholder, and hiding it would damage replies. */
export function withoutKey(text: string, key: string): string {
  if (/^(.{0,7}|[a-z]{0,12})$/i.test(key)) return text;
  const forms = [key, encodeURIComponent(key), JSON.stringify(key).slice(1, -1)];
  return forms.reduce((rest, form) => rest.replaceAll(form, '[key]'), text);
}

export function requireProvider(model: string): void {
  if (model !== SAMPLE_MODEL) return;
  throw new PetriError(
    'refused',
    `The model "${SAMPLE_MODEL}" stands for the built-in sample replies, and no provider serves it. Make a tree with a real model: \`petri init NAME --model ID\`.`,
  );
}
