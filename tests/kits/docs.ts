// Reads the docs, and follows a page as its reader would.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { packagePath } from '../../cli/files/package.ts';

const PATIENTLY = { timeout: 240_000, interval: 200 };

export const docText = (doc) => readFileSync(packagePath(doc), 'utf8');

/** A doc's fenced blocks in these languages, in order. */
export function blocksOf(doc, languages = ['sh']) {
  const blocks = [...docText(doc).matchAll(/^```(\w+)\n(.*?)^```$/gms)];
  return blocks.filter(([, language]) => languages.includes(language)).map(([, , text]) => text);
}

/** Each `sh` block of a doc, with the `text` block that comes straight after it. */
export const stepsOf = (doc) =>
  [...docText(doc).matchAll(/^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?/gms)].map(([, commands, shown = '']) => ({
    commands,
    shown,
  }));

/** Ids follow from keys, which each reader makes anew, and a test cannot choose its port. */
const steady = (line) =>
  line
    .replace(/\b[0-9a-f]{8,64}\b/g, 'ID')
    .replace(/(127\.0\.0\.1):\d+/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();

const linesOf = (text) => text.split('\n').map(steady).filter(Boolean);

/** The shown lines that were not printed, in their order. A page may leave lines out, and `…` stands for part of one. */
export function unprinted(shown, printed) {
  let rest = linesOf(printed);
  return linesOf(shown).filter((line) => {
    const parts = line
      .split('…')
      .map((part) => part.replace(/[^\w ]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`));
    const pattern = new RegExp(`^${parts.join('.*')}$`, 'u');
    const at = rest.findIndex((candidate) => pattern.test(candidate));
    rest = rest.slice(at + 1);
    return at < 0;
  });
}

/**
 * Runs a page's `sh` blocks in order, as one terminal would, and checks the output that it shows. A block that starts
 * with `# Needs` is for a real account, and is passed over. One that starts with `# Leave this running` runs until the
 * test ends. `edit` may change a block first, and is the place for what the page asks its reader to do by hand.
 */
export async function follow(doc, cli, { cwd = cli.dir, env = {}, edit = (commands) => commands } = {}) {
  const [log, variables] = ['running.log', 'variables'].map((name) => join(cli.dir, name));
  let place = { cwd, env };

  async function run(commands) {
    const { stdout } = await cli.shell(`exec 2>&1\n${commands}\nenv -0 > '${variables}'`, place);
    const pairs = readFileSync(variables, 'utf8').split('\0').slice(0, -1);
    const left = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2)));
    place = { cwd: left.PWD, env: left };
    return stdout;
  }

  async function leaveRunning(commands, shown) {
    const { stdout: group } = await cli.shell(
      `set -m\n: > '${log}'\n(${commands}) > '${log}' 2>&1 3>&- &\necho $!`,
      place,
    );
    const isAlive = (signal) => {
      try {
        return process.kill(-Number(group), signal);
      } catch {
        return false;
      }
    };
    onTestFinished(() => isAlive('SIGTERM') && vi.waitUntil(() => !isAlive(0), PATIENTLY));
    const printed = () => readFileSync(log, 'utf8');
    await vi.waitUntil(() => !isAlive(0) || (printed() && unprinted(shown, printed()).length === 0), PATIENTLY);
    return printed();
  }

  for (const { commands, shown } of stepsOf(doc)) {
    if (commands.startsWith('# Needs ')) continue;
    const edited = await edit(commands);
    const printed = await (commands.startsWith('# Leave this running') ? leaveRunning(edited, shown) : run(edited));
    expect.soft(unprinted(shown, printed), `${doc}:\n${commands}printed:\n${printed}`).toEqual([]);
  }
}
