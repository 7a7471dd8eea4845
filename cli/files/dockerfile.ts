// Turns a Dockerfile into what a sandbox can make with no builder: files, variables and a `setup` script. What it cannot
// follow exactly, it refuses by its line.
import { posix } from 'node:path';
import { z } from 'zod';
import { exportLine, inherited } from '../../sandbox/command/watch.ts';
import type { Entry } from '../../schema/command-task.ts';
import { oneLine } from '../../schema/text.ts';
import { shellWord } from '../../schema/words.ts';

/** The message finishes a sentence that begins with the file's name. */
export class Unbuildable extends Error {
  /** Whether an image that Docker built from the file would serve. */
  readonly imageServes: boolean;

  constructor(step: Step, cause: string, imageServes = true) {
    super(`${lineOf(step)} ${cause}.`);
    this.imageServes = imageServes;
  }
}

interface Step {
  line: number;
  name: string;
  args: string;
  heredocs: { end: string; body: string; isLiteral: boolean }[];
}

const lineOf = ({ line, name, args }: Step): string => `line ${line} (${oneLine(`${name} ${args}`, 60)})`;

function stepsOf(text: string): Step[] {
  const lines = text.split(/\r?\n/);
  const isBlank = (line = ''): boolean => /^\s*(#|$)/.test(line);
  const steps: Step[] = [];
  for (let at = 0; at < lines.length; at++) {
    if (at === 0 && /^#\s*escape\s*=\s*`/i.test(lines[0] ?? ''))
      throw new Unbuildable({ line: 1, name: '#', args: 'escape', heredocs: [] }, 'changes the escape character');
    if (isBlank(lines[at])) continue;
    const line = at + 1;
    let whole = '';
    for (; at < lines.length; at++) {
      const part = lines[at] ?? '';
      if (isBlank(part)) continue;
      whole += part.replace(/\\[ \t]*$/, '');
      if (!part.trimEnd().endsWith('\\')) break;
    }
    const [, name = '', args = ''] = /^(\S+)\s*(.*)$/s.exec(whole.trim()) ?? [];
    const step: Step = { line, name: name.toUpperCase(), args, heredocs: [] };
    const opened = /^(RUN|COPY|ADD)$/.test(step.name) && !jsonForm(args) ? args : '';
    for (const [, dash, quote, end = ''] of opened.matchAll(/(?<!\S)\d*<<(-?)(["']?)([a-z_][\w-]*)\2/gi)) {
      const rest = lines.slice(at + 1).map((one) => (dash ? one.replace(/^\t+/, '') : one));
      const length = rest.indexOf(end);
      if (length < 0) throw new Unbuildable(step, `has no closing ${end}`, false);
      step.heredocs.push({ end, body: [...rest.slice(0, length), ''].join('\n'), isLiteral: quote !== '' });
      at += length + 1;
    }
    steps.push(step);
  }
  return steps;
}

function jsonForm(args: string): string[] | undefined {
  try {
    return z.array(z.string()).parse(JSON.parse(args));
  } catch {
    return undefined;
  }
}

/** Gives a variable's value. `isOptional` says that the text has a default for it. */
type Lookup = (name: string, isOptional: boolean) => string | undefined;

function expand(step: Step, text: string, lookup: Lookup): string {
  return text.replace(/\\([$"\\])|\$(?:(\w+)|\{(\w+)([^}]*)\})/g, (_, escaped, bare, braced, modifier = '') => {
    if (escaped) return escaped;
    const [, colon, sign, other = ''] = /^(:?)([-+])(.*)$/.exec(modifier) ?? [];
    if (modifier && !sign) throw new Unbuildable(step, `edits the value of ${braced}`);
    const value = lookup(bare ?? braced, sign !== undefined);
    const isSet = colon ? Boolean(value) : value !== undefined;
    if (sign === '+') return isSet ? expand(step, other, lookup) : '';
    return sign && !isSet ? expand(step, other, lookup) : (value ?? '');
  });
}

const wordsOf = (text: string): string[] => text.match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\S)+/g) ?? [];

const unquoted = (step: Step, word: string, lookup: Lookup): string =>
  word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|([^'"\\]+)/g, (_, single, double, escaped, plain) => {
    return single ?? escaped ?? expand(step, double ?? plain, lookup);
  });

/** A pattern of COPY or of an ignore file, for a whole path. */
function patternOf(glob: string): RegExp {
  const source = glob.replace(/\*\*\/|\*\*|\[[!^]?[^\]]+\]|\\?./gs, (part) => {
    const wild = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' }[part];
    if (wild) return wild;
    return part.length > 2 ? part.replace(/^\[!/, '[^') : part.slice(-1).replace(/\W/, '\\$&');
  });
  return new RegExp(`^${source}$`, 's');
}

const inContext = (path: string): string => posix.resolve('/', path).slice(1);
const withParents = (path: string): string[] => path.split('/').map((_, i, names) => names.slice(0, i + 1).join('/'));

/** Whether the rules of a .dockerignore leave a path out. With `anywhere`, a bare name matches at any depth, as in git. */
export function ignoredBy(text: string, anywhere = false): (path: string) => boolean {
  const rules = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => {
      const glob = line.replace(/^!/, '');
      const prefix = anywhere && !/\/./.test(glob) ? '**/' : '';
      return { keeps: line.startsWith('!'), pattern: patternOf(prefix + inContext(glob)) };
    });
  return (path) => rules.findLast(({ pattern }) => withParents(path).some((one) => pattern.test(one)))?.keeps === false;
}

/** Images that hold a system or a language and nothing of a task, so that the machine's own tools can stand in. */
const GENERAL_IMAGE =
  /^((docker\.io\/|public\.ecr\.aws\/docker\/)?(library\/)?(ubuntu|debian|alpine|busybox|bash|fedora|buildpack-deps|gcc|python|node|ruby|golang|rust)|ghcr\.io\/laude-institute\/t-bench\/(python|ubuntu)[\d-]*)([:@].*)?$/;

const FILE_COMMAND = /^(mkdir|chmod|touch|ln|cp|mv|rm|echo|printf|cat|cd|true|set)(\s|$)/;

/** Whether a script does no more than make and move files. */
function onlyArranges(script: string): boolean {
  const bare = script.replace(/'[^']*'|"(?:\\.|[^"\\])*"/g, (text) =>
    text.startsWith('"') && /`|\$\(/.test(text) ? '`' : 'x',
  );
  const commands = bare.split(/[&|;\n]+/).map((command) => command.trim());
  return !/`|[$<>]\(/.test(bare) && commands.every((command) => command === '' || FILE_COMMAND.test(command));
}

/** Where files wait that are copied after a RUN. */
const STAGE = '/.petri-build';
const USUAL_FOLDERS = '/ /tmp /opt /etc /root /home /srv /mnt /var /usr /usr/bin /usr/src /usr/local /usr/local/bin';
const ARCHIVE = /\.(tar(\.(gz|bz2|xz|zst))?|tgz|tbz2?|txz)$/;
const WITHOUT_EFFECT = ['CMD', 'EXPOSE', 'LABEL', 'MAINTAINER', 'VOLUME', 'STOPSIGNAL', 'HEALTHCHECK', 'ONBUILD'];

export class Build {
  base = '';
  workdir = '/';
  readonly env = new Map<string, string>();
  /** By their absolute paths. They are laid down before `setup`. */
  readonly files = new Map<string, Entry>();
  /** Why the machine's own tools cannot stand in for the base image, beginning with the line. */
  needsImage: string | undefined;
  /** The last USER, unless that is root. */
  user: string | undefined;

  readonly #context: readonly Entry[];
  readonly #folders = new Set(USUAL_FOLDERS.split(' '));
  readonly #script: string[] = [];
  #beforeFrom = new Map<string, string>();
  #args = new Map<string, string>();
  #shell = ['/bin/sh', '-c'];
  #hasRun = false;

  /** `context` holds the files beside the Dockerfile. Without it, only the working folder is worked out. */
  constructor(text: string, context?: readonly Entry[]) {
    const ignore = context?.find(({ path }) => path === '.dockerignore');
    const isIgnored = ignoredBy(ignore?.kind === 'text' ? ignore.text : '');
    this.#context = context?.filter(({ path }) => !isIgnored(path)) ?? [];
    let steps = stepsOf(text);
    if (!context) {
      steps = steps.slice(steps.findLastIndex(({ name }) => name === 'FROM') + 1);
      const named = steps.flatMap(({ name, args }) => (name === 'WORKDIR' && args.match(/(?<=\$\{?)\w+/g)) || []);
      const setsNamed = ({ name, args }: Step): boolean =>
        /^(ENV|ARG)$/.test(name) && named.some((one) => args.includes(one));
      steps = steps.filter((step) => /^(WORKDIR|ENTRYPOINT|USER)$/.test(step.name) || setsNamed(step));
    }
    for (const step of steps) this.#follow(step);
  }

  /** The RUN lines, and the copies between them. Each sees only the variables that were set above it. */
  get setup(): string | undefined {
    if (!this.#hasRun) return undefined;
    const own = [...this.env].filter(([name, value]) => name !== 'PATH' && !value.includes(inherited(name)));
    const unset = own.map(([name]) => `unset ${name}`);
    return ['set -e', ...unset, ...this.#script, `rm -rf ${STAGE}`].join('\n');
  }

  #lookup(step: Step, setting?: string): Lookup {
    return (name, isOptional) => {
      const value = this.env.get(name) ?? this.#args.get(name);
      if (name === setting) return value ?? (isOptional && name !== 'PATH' ? undefined : inherited(name));
      if (value === undefined ? isOptional : !value.includes(inherited(name))) return value;
      throw new Unbuildable(step, `reads $${name}, which only the base image knows`);
    };
  }

  #follow(step: Step): void {
    const { name, args } = step;
    const value = (): string => unquoted(step, args, this.#lookup(step));
    if (name === 'FROM') this.#from(step);
    else if (name === 'ENV' || name === 'ARG') this.#set(step);
    else if (name === 'COPY' || name === 'ADD') this.#copy(step);
    else if (name === 'RUN') this.#run(step);
    else if (name === 'SHELL') this.#shell = jsonForm(args) ?? this.#shell;
    else if (name === 'USER') this.user = /^(root|0)(:|$)/.test(value()) ? undefined : value();
    else if (name === 'WORKDIR') {
      this.workdir = posix.resolve(this.workdir, value());
      if (this.#hasRun) this.#script.push(`mkdir -p ${shellWord(this.workdir)}`);
      else if (!this.#folders.has(this.workdir)) this.#lay({ kind: 'folder', path: this.workdir });
    } else if (name === 'ENTRYPOINT') {
      if (!/^\[\s*\]$|^\[?\s*"?(\S*\/)?((ba)?sh"?\s*\]?$|sleep\b|tail\b)/.test(args))
        throw new Unbuildable(step, 'starts a program beside the harness, and Petri runs no services', false);
    } else if (!WITHOUT_EFFECT.includes(name)) throw new Unbuildable(step, 'is no instruction of a Dockerfile', false);
  }

  #from(step: Step): void {
    if (this.base) throw new Unbuildable(step, 'begins a second stage');
    const image = wordsOf(step.args).find((word) => !word.startsWith('--')) ?? '';
    this.base = unquoted(step, image, this.#lookup(step));
    [this.#beforeFrom, this.#args] = [this.#args, new Map()];
    if (!GENERAL_IMAGE.test(this.base))
      this.needsImage = `${lineOf(step)} names an image that may hold part of the task`;
  }

  #set(step: Step): void {
    const words = wordsOf(step.args);
    const isOldForm = step.name === 'ENV' && !words[0]?.includes('=');
    const pairs = (isOldForm ? [step.args.replace(/\s+/, '=')] : words).map((word): [string, string] => {
      const [, name, written] = /^([a-z_]\w*)(?:=(.*))?$/is.exec(word) ?? [];
      if (!name) throw new Unbuildable(step, 'sets a variable whose name no shell can hold');
      if (written === undefined) return [name, this.#beforeFrom.get(name) ?? ''];
      return [name, unquoted(step, written, this.#lookup(step, name))];
    });
    for (const [name, value] of pairs) {
      if (step.name === 'ARG' && this.env.has(name)) continue;
      (step.name === 'ENV' ? this.env : this.#args).set(name, value);
      this.#script.push(exportLine(name, value));
    }
  }

  #run(step: Step): void {
    if (this.user) throw new Unbuildable(step, `runs as the user ${this.user}`);
    const [flags = ''] = /^(--\S+\s+)*/.exec(step.args) ?? [];
    if (wordsOf(flags).some((flag) => !/^--mount=(.*,)?type=cache\b|^--network=(default|host)$/.test(flag)))
      throw new Unbuildable(step, "needs Docker's own builder");
    const args = step.args.slice(flags.length);
    const body = /^<<\S+$/.test(args) ? step.heredocs[0]?.body : undefined;
    if (body?.startsWith('#!') && !/^#!.*sh\b/.test(body))
      throw new Unbuildable(step, 'is a script for another language');
    const script = body ?? [args, ...step.heredocs.map((one) => one.body + one.end)].join('\n');
    const shell = body && /^#!.*bash/.test(body) ? ['bash', '-c'] : this.#shell;
    const direct = jsonForm(args);
    if (!onlyArranges(direct?.map(shellWord).join(' ') ?? body ?? args))
      this.needsImage ??= `${lineOf(step)} installs or builds something`;
    this.#hasRun = true;
    this.#script.push(`cd ${shellWord(this.workdir)}`, (direct ?? [...shell, script]).map(shellWord).join(' '));
  }

  #lay(entry: Entry): void {
    this.files.set(entry.path, entry);
    for (const path of withParents(entry.kind === 'folder' ? entry.path : posix.dirname(entry.path)))
      this.#folders.add(path);
  }

  /** What one source of a COPY stands for: a file, or the entries of a folder with their paths inside it. */
  #sources(step: Step, source: string): (Entry | Entry[])[] {
    const heredoc = step.heredocs.find(({ end }) => source.replace(/^<<-?/, '') === end && source.startsWith('<<'));
    if (heredoc) {
      const text = heredoc.isLiteral ? heredoc.body : expand(step, heredoc.body, this.#lookup(step));
      return [{ kind: 'text', path: heredoc.end, mode: 0o644, text }];
    }
    if (/^(\w+:\/\/|git@)/.test(source)) throw new Unbuildable(step, 'downloads a file');
    const glob = inContext(source);
    if (glob === '') return [[...this.#context]];
    const pattern = patternOf(glob);
    const matches = Map.groupBy(this.#context, ({ path }) => withParents(path).find((one) => pattern.test(one)));
    matches.delete(undefined);
    if (matches.size === 0 && !/[*?[]/.test(glob))
      throw new Unbuildable(step, `copies ${oneLine(source, 80)}, which is not there`, false);
    return [...matches].map(([match = '', entries]) => {
      const [first] = entries;
      if (first?.path !== match)
        return entries.map((entry) => ({ ...entry, path: entry.path.slice(match.length + 1) }));
      if (first.kind === 'link') throw new Unbuildable(step, `copies through the link ${oneLine(match, 80)}`);
      return first.kind === 'folder' ? [] : { ...first, path: posix.basename(match) };
    });
  }

  #copy(step: Step): void {
    const [flags = ''] = /^(--\S+\s+)*/.exec(step.args) ?? [];
    const other = wordsOf(flags).find((flag) => !/^--(chown=.*|link(=.*)?|chmod=0?[0-7]{3})$/.test(flag));
    if (other)
      throw new Unbuildable(
        step,
        other.startsWith('--from') ? 'copies from another image' : "needs Docker's own builder",
      );
    const mode = /--chmod=(\d+)/.exec(flags)?.[1];
    const withMode = (entry: Entry): Entry =>
      mode && 'mode' in entry ? { ...entry, mode: Number.parseInt(mode, 8) } : entry;
    const args = step.args.slice(flags.length);
    const lookup = this.#lookup(step);
    const words =
      jsonForm(args)?.map((word) => expand(step, word, lookup)) ??
      wordsOf(args).map((word) => unquoted(step, word, lookup));
    const written = words.pop() ?? '';
    if (words.length === 0) throw new Unbuildable(step, 'lacks a source or a destination', false);
    const to = posix.resolve(this.workdir, written);

    for (const found of words.flatMap((word) => this.#sources(step, word))) {
      const file = Array.isArray(found) ? undefined : found.path;
      const unpacks = step.name === 'ADD' && ARCHIVE.test(file ?? '');
      const isInto = !file || unpacks || /(^|\/)\.?$/.test(written) || this.#folders.has(to);
      const entries = [found].flat().map(withMode);
      this.#hasRun ||= unpacks;
      if (!this.#hasRun) {
        if (entries.length === 0 && !this.#folders.has(to)) this.#lay({ kind: 'folder', path: to });
        for (const entry of entries) this.#lay({ ...entry, path: isInto ? posix.join(to, entry.path) : to });
        continue;
      }
      const stage = `${STAGE}/${this.#script.length}`;
      this.#lay({ kind: 'folder', path: stage });
      for (const entry of entries) this.#lay({ ...entry, path: `${stage}/${entry.path}` });
      const [from, target] = [shellWord(`${stage}/${file ?? '.'}`), shellWord(to)];
      this.#script.push(
        `mkdir -p ${isInto ? target : shellWord(posix.dirname(to))}`,
        unpacks ? `tar -xof ${from} -C ${target}` : `cp -RPpf ${from} ${target}`,
      );
    }
  }
}
