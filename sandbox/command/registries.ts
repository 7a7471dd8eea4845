// What `setup` is lent so that package managers reach their registries: the user's index URLs, proxies and
// certificates. These can hold credentials, so a layer in which one turns up is refused.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { SCRATCH } from './api.ts';

const VARIABLES = new RegExp(
  `^(${[
    '(https?|all|no)_proxy',
    'PIP_((EXTRA_)?INDEX_URL|NO_INDEX|FIND_LINKS|TRUSTED_HOST|PROXY|(DEFAULT_)?TIMEOUT|RETRIES)',
    'UV_((EXTRA_|DEFAULT_)?INDEX\\w*|FIND_LINKS|NATIVE_TLS|INSECURE_HOST|HTTP_TIMEOUT)',
    'npm_config_(registry|(https_|no)?proxy|strict_ssl)',
    'YARN_(NPM_)?REGISTRY(_SERVER)?|COREPACK_(NPM_REGISTRY|INTEGRITY_KEYS)',
    'GO(PROXY|PRIVATE|SUMDB|NOSUMDB|NOPROXY)|CARGO_REGISTRIES_\\w+',
  ].join('|')})$`,
  'i',
);
const CERTIFICATES =
  /^(SSL_CERT_FILE|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|PIP_CERT|(GIT_SSL|CARGO_HTTP)_CAINFO|npm_config_cafile)$/i;
const LENT = `${SCRATCH}/lent`;

export interface Lent {
  env: Record<string, string>;
  mounts: { from: string; to: string }[];
  secrets: string[];
}

/** Passwords in URLs, a token that stands alone in one, and the values of settings that are named as secrets. */
function secretsIn(text: string): string[] {
  const found = [
    ...text.matchAll(/:\/\/(?:[^\s/@:]*:)?([^\s/@]+)@/g),
    ...text.matchAll(/(?:token|password|_auth)["']?\s*=\s*["']?([^\s"']+)/gi),
  ];
  return found.flatMap(([, secret = '']) => (secret.startsWith('${') ? [] : [secret]));
}

/** With the ways in which a tool may write it down. A short one would turn up in any layer by chance. */
function spellings(secret: string): string[] {
  const decoded = new URLSearchParams(`s=${secret.replace(/[+&]/g, encodeURIComponent)}`).get('s') ?? secret;
  return secret.length < 8 ? [`:${secret}@`] : [secret, decoded, encodeURIComponent(decoded)];
}

export function registrySettings(outside: NodeJS.ProcessEnv): Lent {
  const home = outside.HOME ?? homedir();
  const config = outside.XDG_CONFIG_HOME ?? join(home, '.config');
  const env: Record<string, string> = {};
  const mounts = new Map<string, string>();
  const texts: string[] = [];
  const isThere = (path: string | undefined): path is string => !!path && isAbsolute(path) && existsSync(path);

  for (const [name, value] of Object.entries(outside)) {
    if (value && VARIABLES.test(name)) {
      env[name] = value;
      texts.push(`${name}=${value}`);
      if (name.endsWith('FIND_LINKS')) for (const path of value.split(/[ ,]/).filter(isThere)) mounts.set(path, path);
    } else if (CERTIFICATES.test(name) && isThere(value)) {
      env[name] = `${LENT}/${name}.pem`;
      mounts.set(env[name], value);
    }
  }

  const lend = (to: string, places: (string | undefined)[], variable?: string, value = to): void => {
    const from = places.filter(isThere).find((path) => statSync(path).isFile());
    if (!from) return;
    const text = readFileSync(from, 'utf8');
    mounts.set(to, from);
    texts.push(text);
    if (variable) env[variable] = value;
    for (const [, path] of text.matchAll(/^\s*(?:cert|cafile|cainfo|find-links)\s*=\s*"?([^"\r\n]+)/gm))
      if (isThere(path)) mounts.set(path, path);
    // An .npmrc often takes its token from a variable.
    for (const [, name = ''] of text.matchAll(/^[^#;\n]*?\$\{(\w+)\??\}/gm)) {
      const secret = outside[name];
      if (!secret || name === 'HOME') continue;
      env[name] = secret;
      texts.push(text.replaceAll(`\${${name}}`, secret));
    }
  };
  const userPip = [join(config, 'pip/pip.conf'), join(home, 'Library/Application Support/pip/pip.conf')];
  const globalNpm = [join(dirname(process.execPath), '../etc/npmrc'), '/etc/npmrc'];
  lend(`${LENT}/pip/pip.conf`, ['/etc/pip.conf', '/etc/xdg/pip/pip.conf'], 'XDG_CONFIG_DIRS', LENT);
  lend(`${LENT}/pip.conf`, [outside.PIP_CONFIG_FILE, ...userPip, join(home, '.pip/pip.conf')], 'PIP_CONFIG_FILE');
  lend(`${LENT}/uv/uv.toml`, [join(config, 'uv/uv.toml'), '/etc/uv/uv.toml'], 'XDG_CONFIG_DIRS', LENT);
  lend(`${LENT}/global.npmrc`, globalNpm, 'npm_config_globalconfig');
  lend(`${LENT}/npmrc`, [outside.NPM_CONFIG_USERCONFIG, join(home, '.npmrc')], 'npm_config_userconfig');
  // Cargo reads the .cargo of every folder above the one that it runs in.
  lend('/.cargo/config.toml', [join(outside.CARGO_HOME ?? join(home, '.cargo'), 'config.toml')]);

  return {
    env: {
      ...env,
      // Downloads and logs go where the layer does not keep them.
      PIP_NO_CACHE_DIR: '1',
      UV_CACHE_DIR: '/tmp/uv',
      UV_LINK_MODE: 'copy',
      npm_config_cache: '/tmp/npm',
      // Python then checks its compiled files by hash and not by time, so layers can share them.
      SOURCE_DATE_EPOCH: '946684800',
    },
    mounts: [...mounts].map(([to, from]) => ({ from, to })),
    secrets: [...new Set(texts.flatMap(secretsIn).flatMap(spellings))],
  };
}
