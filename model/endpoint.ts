// Which server answers for a model, and with which key.
import { PetriError } from '../schema/errors.ts';
import { type Models, OWN_MODEL, rolesOf, SAMPLE_MODEL } from '../schema/settings.ts';

/** Whose variables a model is reached with. */
type Provider = 'anthropic' | 'openai';
export type ProtocolName = 'messages' | 'chat' | 'responses';
export type Environment = Readonly<Record<string, string | undefined>>;

const OPENAI_HOST = /(^|\.)api\.openai\.com$/;
const AZURE_HOST = /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$/;
const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

/** Azure also serves models that have only chat completions, and a port on loopback may lead to either. */
function openAiProtocols({ hostname, pathname }: URL): Endpoint['protocols'] {
  if (OPENAI_HOST.test(hostname) || /\/responses\/*$/.test(pathname)) return ['responses'];
  const mayBeAzure = (AZURE_HOST.test(hostname) || LOOPBACK.test(hostname)) && /\/openai\/v1\/*$/.test(pathname);
  return mayBeAzure ? ['responses', 'chat'] : ['chat', 'responses'];
}

const PROVIDERS = {
  anthropic: {
    url: 'https://api.anthropic.com',
    example: 'http://127.0.0.1:11434',
    base: (url: URL) => url.href.replace(/(\/v1(\/messages)?)?\/*$/, ''),
    protocols: (): Endpoint['protocols'] => ['messages'],
    keyHeaders: (key: string) => ({ 'x-api-key': key, 'anthropic-version': '2023-06-01' }),
    accountHeaders: { 'anthropic-workspace-id': 'WORKSPACE_ID' },
  },
  openai: {
    url: 'https://api.openai.com',
    example: 'http://127.0.0.1:11434/v1',
    base: (url: URL) =>
      url.pathname === '/' ? `${url.href}v1` : url.href.replace(/(\/chat\/completions|\/responses)?\/*$/, ''),
    protocols: openAiProtocols,
    keyHeaders: (key: string) => ({ authorization: `Bearer ${key}` }),
    accountHeaders: { 'openai-organization': 'ORG_ID', 'openai-project': 'PROJECT_ID' },
  },
};

export interface Endpoint {
  /** The first is used, unless the server's refusal points to the second. */
  protocols: [ProtocolName, ProtocolName?];
  url: string;
  key: string;
  /** They hold the key and name the account. */
  headers: Record<string, string>;
  /** Whether this is Anthropic's or OpenAI's own server. */
  official: boolean;
  /** The variables that set it, for an error to name. */
  variables: { url: string; key: string };
}

export const providerOf = (model: string): Provider => (model.startsWith('openai:') ? 'openai' : 'anthropic');

/** The name that a server is asked for. */
export const wireName = (model: string): string => model.replace(/^openai:/, '');

/** Such as `OPENAI_API_KEY`, or `OPENAI_API_KEY_FAST` for the role `fast`. */
export function variableOf(model: string, setting: string, role?: string): string {
  return [providerOf(model), setting, ...(role ? [role] : [])].join('_').replaceAll('-', '_').toUpperCase();
}

/** A model's provider has neither a key nor a server of the user's own. */
export class NoEndpoint extends PetriError {}

function refuse(message: string): never {
  throw new PetriError('environment', message);
}

/** A role takes what it does not set from its provider's variables. An account is never shown to another's server. */
export function endpointFor(model: string, role: string | undefined, env: Environment): Endpoint {
  const provider = PROVIDERS[providerOf(model)];
  const read = (variable: string): string => env[variable]?.trim() ?? '';
  const variableFor = (setting: string, mayShare: boolean): string => {
    const own = variableOf(model, setting, role);
    return read(own) || !mayShare ? own : variableOf(model, setting);
  };

  const urlVariable = variableFor('BASE_URL', true);
  const url = URL.parse(read(urlVariable) || provider.url);
  const shared = url?.origin === URL.parse(read(variableOf(model, 'BASE_URL')) || provider.url)?.origin;
  const variables = { url: urlVariable, key: variableFor('API_KEY', shared) };
  const key = read(variables.key);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash)
    refuse(
      `${variables.url} must be a server's base URL, such as ${provider.example}. A key goes in ${variables.key}.`,
    );
  const official = url.origin === provider.url;
  if (!key && official)
    throw new NoEndpoint(
      'environment',
      `This calls ${model}, and there is no key. Set ${variables.key}, or ${variables.url} for a local model server.`,
    );
  if (/[^!-~]/.test(key)) refuse(`${variables.key} holds a space or a character that no key has. Copy it again.`);

  const headers: Endpoint['headers'] = provider.keyHeaders(key || 'none');
  const set = (name: string, value: string, variable: string): void => {
    if (/[^ -~]/.test(value)) refuse(`${variable} holds a character that no header can have. Copy it again.`);
    if (value) headers[name.toLowerCase()] = value;
  };
  const custom = variableFor('CUSTOM_HEADERS', shared);
  for (const [, name = '', value = ''] of read(custom).matchAll(/^\s*([\w-]+)\s*:(.*)/gm))
    set(name, value.trim(), custom);
  for (const [name, setting] of Object.entries(provider.accountHeaders)) {
    const variable = variableFor(setting, shared);
    set(name, read(variable), variable);
  }
  return { protocols: provider.protocols(url), url: provider.base(url), key, headers, official, variables };
}

/** Throws when one of the models cannot be reached. A sample tree's own model is never called. */
export function requireEndpoints(settings: Models, env: Environment): void {
  for (const named of [{ model: settings.model, role: undefined }, ...rolesOf(settings)]) {
    if (named.model !== SAMPLE_MODEL && named.model !== OWN_MODEL) endpointFor(named.model, named.role, env);
  }
}

/** A server can echo the key back. A plain word is a local server's placeholder, and hiding it would damage replies. */
export function withoutKey(text: string, key: string): string {
  if (/^(.{0,7}|[a-z]{0,12})$/i.test(key)) return text;
  const forms = [key, encodeURIComponent(key), JSON.stringify(key).slice(1, -1), key.replaceAll('/', '\\/')];
  return forms.reduce((rest, form) => rest.replaceAll(form, '[key]'), text);
}

export function requireProvider(model: string): void {
  if (model !== SAMPLE_MODEL) return;
  throw new PetriError(
    'refused',
    `The model "${SAMPLE_MODEL}" stands for the built-in sample replies, and no provider serves it. Make a tree with a real model: \`petri init NAME --model ID\`.`,
  );
}
