// Finds keys in files that are about to reach a model or a tree. What a tree has published cannot be taken back.
import { refuse } from '../../bench/files/fields.ts';
import type { Entry } from '../../schema/command-task.ts';

/** A shorter value may be an ordinary word, as a local server's key often is. */
const SHORTEST = 20;

/** The first of this user's variables with such a name whose value a file holds. */
export function heldVariable(entry: Entry, names: RegExp): string | undefined {
  if (entry.kind !== 'text') return undefined;
  return secretsNamed(names).find(([, value]) => entry.text.includes(value))?.[0];
}

const secretsNamed = (names: RegExp): [string, string][] =>
  Object.entries(process.env).flatMap(([name, value = '']) =>
    names.test(name) && value.trim().length >= SHORTEST && !/^[~/]/.test(value) ? [[name, value.trim()]] : [],
  );

const SECRET_NAME = /(^|_)(API_?KEY|TOKEN|SECRET|PASSWORD|(ACCESS|PRIVATE|OPERATOR)_KEY)(_|$)/i;
const PETRI_KEY = /"petri\/key\/1"[\s\S]{0,400}"seed"\s*:\s*"[\da-f]{64}"/;

const published = (where: string, what: string): Error =>
  refuse(`${where} holds ${what}, which a tree would publish for good. Take it out. Nothing was sent.`);

/** For a repository, whose tests may well hold keys that open nothing. Its .env is held to more. */
export function requireNoOwnSecret(entries: readonly Entry[], prefix: string): void {
  const secrets = secretsNamed(SECRET_NAME);
  for (const entry of entries) {
    if (entry.kind !== 'text') continue;
    const [name] = secrets.find(([, value]) => entry.text.includes(value)) ?? [];
    if (name) throw published(prefix + entry.path, `your ${name}`);
    if (PETRI_KEY.test(entry.text)) throw published(prefix + entry.path, 'a Petri key');
    if (/(^|\/)\.env(rc|\.local)?$/.test(entry.path)) requireNoKeyForm(entry, prefix);
  }
}

const KEY_FORMS: [what: string, form: RegExp][] = [
  ['a private key', /-----BEGIN [A-Z ]*PRIVATE KEY-----\s+[\w+/]{40}|AGE-SECRET-KEY-1[A-Z\d]{58}/],
  ["a provider's key", /\bsk-(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Z])[\w-]{40}|\bAIza[\w-]{35}|\bhf_[A-Za-z\d]{34}/],
  [
    'an access token',
    /\b(gh[pousr]_[A-Za-z\d]{36}|github_pat_\w{60}|npm_[A-Za-z\d]{36}|pypi-AgE[\w-]{50}|xox[abp]-\d[\w-]{30})/,
  ],
  ['an AWS key', /\bAKIA(?!\w*EXAMPLE)[A-Z\d]{16}\b/],
];

function requireNoKeyForm(entry: Entry, prefix: string): void {
  const [what] = KEY_FORMS.find(([, form]) => entry.kind === 'text' && form.test(entry.text)) ?? [];
  if (what) throw published(prefix + entry.path, `what looks like ${what}`);
}

/** For a harness, which has no use for any key. */
export function requireNoSecret(entries: readonly Entry[], prefix: string): void {
  requireNoOwnSecret(entries, prefix);
  for (const entry of entries) requireNoKeyForm(entry, prefix);
}
