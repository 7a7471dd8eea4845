// Runs a command harness: any program, in the sandbox, with the proxy as its only way to a model.

import { buildRequest } from '../../harness/prompt.ts';
import { providerOf, wireName } from '../../model/endpoint.ts';
import { type Proxied, proxyVariables, type TrialProxy } from '../../model/proxy/proxy.ts';
import { type RecordedCall, readRecord } from '../../model/proxy/record.ts';
import {
  type Command,
  type Finished,
  LIMITS,
  type Listener,
  lastOutput,
  limitsOf,
  PORT,
  pastLimit,
  type Recipe,
  recipeOf,
  type Sandbox,
  SCRATCH,
  SetupError,
} from '../../sandbox/command/api.ts';
import type { CommandHarness } from '../../schema/command-harness.ts';
import { type Change, type CommandTask, type Entry, filesOf } from '../../schema/command-task.ts';
import type { Billed } from '../../schema/derived.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { contentId } from '../../schema/ids.ts';
import type { Task } from '../../schema/task.ts';
import { oneLine } from '../../schema/text.ts';
import type { TextTask } from '../../schema/text-task.ts';
import type { Runner, Trial } from '../trial.ts';
import { AGENT_FILE, type Launch, launchOf, type Mark, PRESETS } from './presets.ts';
import { viewOf } from './prompt-harness.ts';

export type AnyTask = Task | TextTask | CommandTask;

const HARNESS = '/harness';
const PROMPT = `${SCRATCH}/prompt`;
const PROXY = `http://127.0.0.1:${PORT}`;

const textEntry = (path: string, text: string): Entry => ({ kind: 'text', path, mode: 0o644, text });
export const solutionPaths = (task: Task): string[] => [...new Set([task.entry, ...(task.solutionFiles ?? [])])];

/** A harness on a model. With no model, the command names its own. */
export interface Entrant {
  harness: CommandHarness;
  model: string | undefined;
}

/** Refuses what is sure to fail, before anything is installed. */
export function requireFit({ harness: { label, manifest }, model }: Entrant, tasks: readonly AnyTask[]): void {
  const refuse = (why: string): never => {
    throw new PetriError('bad-input', `${label} ${why}`);
  };
  if (!('agent' in manifest)) return;
  const { agent } = manifest;
  const { provider, answers } = PRESETS[agent];
  if (!provider && !model) refuse(`runs ${agent}, which needs a model. Name one with --model.`);
  if (provider === 'anthropic' && model && providerOf(model) !== provider)
    refuse(
      `runs ${agent}, which speaks only Anthropic's protocol. Write --model ${wireName(model)}, and set ANTHROPIC_BASE_URL if the server is not Anthropic's.`,
    );
  if (provider === 'openai' && model && providerOf(model) !== provider)
    refuse(`runs ${agent}, which speaks only OpenAI's protocol. Name its model as --model openai:NAME.`);
  if (!answers && tasks.some(({ format }) => format === 'text'))
    refuse(`runs ${agent}, which edits files and prints no answer. Give it code or command tasks.`);
}

/** All that a harness is given of a task. */
export function posed(task: AnyTask): { prompt: string; recipe: Recipe; limits: Command['limits'] } {
  if (task.format === 'command') {
    const limits = { ...limitsOf(task), ...(task.harnessSeconds && { seconds: task.harnessSeconds }) };
    return { prompt: task.prompt, recipe: recipeOf(task), limits };
  }
  if (task.format === 'text') return { prompt: task.prompt, recipe: {}, limits: {} };
  const { messages, system = '' } = buildRequest(viewOf(task));
  const prompt = [
    ...messages.map(({ content }) => content),
    // Its last line asks for the file in a reply.
    system.replace(/\n.*$/, ''),
    `Save your work in the current folder. Only ${solutionPaths(task).join(' and ')} will be read.`,
  ].join('\n\n');
  return {
    prompt,
    recipe: { files: filesOf(task.starter.map(({ path, contents }) => textEntry(path, contents))) },
    limits: {},
  };
}

/** Equal for two tasks that a harness cannot tell apart. A task's tests and its expected answer are no part of it. */
export function posedId(task: AnyTask): string {
  const { prompt, recipe, limits } = posed(task);
  return contentId(JSON.stringify([task.format, prompt, { ...recipe, files: recipe.files?.id }, limits]));
}

function launchFor({ harness: { manifest, entries }, model }: Entrant): Partial<Launch> & { run: string } {
  if ('run' in manifest) return { run: manifest.run };
  const named = model === undefined ? undefined : { name: wireName(model), provider: providerOf(model) };
  return launchOf(manifest, entries, { model: named, url: PROXY });
}

/** Equal for two entrants that run the same program, with the same files, on the same model. */
export function entrantId(entrant: Entrant): string {
  const { harness, model } = entrant;
  const { install, run, env } = launchFor(entrant);
  // `install` names a preset's version, whether or not its harness.json does.
  return contentId(
    JSON.stringify([{ ...harness.manifest, version: undefined }, harness.filesId, model, install, run, env]),
  );
}

export interface Prepared {
  /** It lacks only its socket. */
  command: Command;
  placed: Entry[];
  marks: Mark[];
}

/** Runs each `setup` that a trial needs, unless that is cached. */
export async function prepareTrial(
  sandbox: Sandbox,
  entrant: Entrant,
  task: AnyTask,
  onOutput?: Listener,
): Promise<Prepared> {
  const { harness, model } = entrant;
  const { label, manifest, entries, filesId } = harness;
  const { prompt, recipe, limits } = posed(task);
  const { install, run, env, placed: all = [], marks = [] } = launchFor(entrant);
  const layer = (own: Recipe, whose: string) =>
    sandbox.prepare({ image: recipe.image, ...own }, { onOutput }).catch((error: unknown) => {
      throw error instanceof SetupError ? new SetupError(`${whose} cannot start. ${error.message}`) : error;
    });
  const own = { ...manifest.env, PETRI_HARNESS: HARNESS };
  const files = { id: filesId, read: async () => entries };
  const layers: Command['layers'] = [
    await layer(recipe, `Task ${task.id}`),
    ...(install ? [await layer(install, label)] : []),
    await layer({ workdir: HARNESS, files, setup: manifest.setup, env: own }, label),
  ];

  // A README beside an AGENTS.md must not take the place of the repository's.
  const isPlain = ({ path }: Entry): boolean => !AGENT_FILE.test(path) && !path.startsWith('/');
  const starter = all.some(isPlain) ? ((await recipe.files?.read()) ?? []) : [];
  const taken = new Set(starter.map(({ path }) => path));
  const placed = all.filter((entry) => !(isPlain(entry) && taken.has(entry.path)));
  const command: Command = {
    run,
    layers,
    stdin: prompt,
    files: [...placed, textEntry(PROMPT, prompt)],
    env: {
      ...recipe.env,
      ...env,
      ...own,
      ...proxyVariables(PROXY),
      ...(model && { PETRI_MODEL: wireName(model) }),
      PETRI_PROMPT: PROMPT,
    },
    limits: { ...limits, ...(manifest.timeoutSeconds && { seconds: manifest.timeoutSeconds }) },
    readChange: task.format !== 'text',
  };
  return { command, placed, marks };
}

/** What a command did wrong, if anything, as the end of a sentence that begins with its name. */
export function failureOf({ passed, exitCode }: Finished, { limits }: Command): string | undefined {
  if (passed) return pastLimit(passed, limits);
  return exitCode === 0 ? undefined : `exited with ${exitCode}`;
}

/** A harness that cannot start says nothing of its quality, so it is an error and never a score. */
export class CannotStart extends PetriError {
  constructor({ label }: CommandHarness, why: string) {
    super('bad-input', `${label} cannot start. ${why}`.trim());
  }
}

export const silentEnd = (task: AnyTask, done: Finished, command: Command): string =>
  `On task ${oneLine(task.id)} it ${failureOf(done, command) ?? 'ended'} before it called a model.\n${lastOutput(done)}`;

/** The first of a preset's files that is in none of these requests. */
export function firstUnread(marks: readonly Mark[], requests: readonly string[]): Mark | undefined {
  // Libraries differ in which characters they escape.
  const plain = (json: string): string =>
    json.replace(/\\u([\da-f]{4})|\\./gi, (_, code) => (code ? String.fromCharCode(Number.parseInt(code, 16)) : ''));
  const letters = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, '');
  let unread = marks.filter(({ words }) => letters(words) !== '');
  for (const request of requests) {
    if (unread.length === 0) break;
    const sent = letters(plain(request));
    unread = unread.filter(({ words }) => !sent.includes(letters(words)));
  }
  return unread[0];
}

export function unreadError({ label, entries }: CommandHarness, { path }: Mark): PetriError {
  const isShadowed = path === 'AGENTS.md' && entries.some((entry) => entry.path === 'CLAUDE.md');
  const remedy = path.endsWith('SKILL.md')
    ? 'Check that it begins with front matter that has a name and a description.'
    : isShadowed
      ? 'Claude Code reads the CLAUDE.md beside it, so add the line @AGENTS.md to that.'
      : "Check the harness's args and settings, and that no file of the task takes its place.";
  return new PetriError(
    'bad-input',
    `${label}/${path} reached none of the agent's requests, so a score would say nothing about it. ${remedy}`,
  );
}

/** Leaves out what Petri put in the working folder, and the agent's own notes. */
function ownChange(change: Change, placed: readonly Entry[], { manifest }: CommandHarness): Change {
  const scratch = 'agent' in manifest ? PRESETS[manifest.agent].scratch : undefined;
  const given = new Map(placed.map((entry) => [entry.path, entry]));
  const isAsGiven = (entry: Entry): boolean => contentId(given.get(entry.path) ?? '') === contentId(entry);
  return change.filter((entry) => !scratch?.test(entry.path) && !(given.has(entry.path) && isAsGiven(entry)));
}

function solutionIn(task: Task, change: Change): SourceFile[] {
  return solutionPaths(task).flatMap((path) => {
    const entry = change.find((changed) => changed.path === path);
    if (entry) return entry.kind === 'text' ? { path, contents: entry.text } : [];
    return task.starter.filter((file) => file.path === path);
  });
}

export interface CommandTrial
  extends Trial,
    Pick<Proxied<Finished>, 'record' | 'replies' | 'served' | 'heard' | 'notes'> {
  change: Change;
  /** What each call used, so that a kept trial can be weighed at other prices. */
  bills: { model: string; served?: string | undefined; billed: Billed }[];
  /** The end of what it printed. */
  printed: string;
}

export interface Watchers {
  onOutput?: Listener;
  onCall?(call: RecordedCall): void;
  /** Hears that a provider's fault has voided the trial, which starts again. */
  onVoid?(error: PetriError): void;
  /**
   * For a harness that is known to start. To end without a call, or with a file unread, is then its own fault and no
   * error, so it cannot choose to stop the comparison.
   */
  scoresFailedStart?: boolean;
}

const PRINTED_CHARACTERS = 4000;

/** A command makes its own HTTP calls. So its replies come from the runner's proxy, and `run` takes no others. */
export interface CommandRunner extends Runner<Entrant, AnyTask> {
  run(entrant: Entrant, task: AnyTask, run: number): Promise<CommandTrial>;
}

export function commandRunner(sandbox: Sandbox, proxy: TrialProxy, watchers: Watchers = {}): CommandRunner {
  const { onOutput, onCall, onVoid, scoresFailedStart } = watchers;
  async function run(entrant: Entrant, task: AnyTask, run: number): Promise<CommandTrial> {
    const { harness, model } = entrant;
    const { manifest } = harness;
    const { command, placed, marks } = await prepareTrial(sandbox, entrant, task, onOutput);
    const { seconds = LIMITS.seconds } = command.limits ?? {};
    const budget = { seconds, calls: manifest.maxCalls, tokens: manifest.maxTokens };
    let tail = { stdout: '', stderr: '' };
    let bills: CommandTrial['bills'] = [];
    const bill = (call: RecordedCall): void => {
      if (call.model && call.billed) bills.push({ model: call.model, served: call.served, billed: call.billed });
      onCall?.(call);
    };
    const proxied = await proxy.trial({ model, budget, onCall: bill, onVoid }, ({ socket, signal }) => {
      bills = [];
      tail = { stdout: '', stderr: '' };
      return sandbox.run({
        ...command,
        socket,
        signal,
        // The proxy keeps the time, since its clock stands still while a call waits for the provider's rate limit.
        limits: { ...command.limits, seconds: 10 * seconds + 3600 },
        onOutput(text, stream) {
          tail[stream] = (tail[stream] + text).slice(-PRINTED_CHARACTERS);
          onOutput?.(text, stream);
        },
      });
    });
    const { done, usage, transcript, record, replies, served, heard, notes } = proxied;

    if (!scoresFailedStart && done && replies === 0 && ('agent' in manifest || [126, 127].includes(done.exitCode)))
      throw new CannotStart(harness, [silentEnd(task, done, command), ...notes].join('\n'));
    if (!scoresFailedStart && marks.length > 0 && replies > 0 && done?.exitCode === 0) {
      const unread = firstUnread(
        marks,
        readRecord(record).map(({ request }) => request),
      );
      if (unread) throw unreadError(harness, unread);
    }

    const change = ownChange(done?.change ?? [], placed, harness);
    const isCode = task.format !== 'text' && task.format !== 'command';
    const files = isCode ? solutionIn(task, change) : [];
    const failure = done && failureOf(done, command);
    let fault: Trial['fault'] = proxied.fault;
    if (failure) fault ??= { outcome: 'crash', why: `The harness ${failure}.` };
    if (isCode && !files.some(({ path }) => path === task.entry))
      fault ??= { outcome: 'harness-error', why: `The harness did not write ${task.entry}.` };
    const printed = lastOutput(tail).toWellFormed();
    return {
      ...{ run, files, change, transcript, usage, record, replies, served, heard, notes, printed, bills },
      output: task.format === 'text' ? (done?.stdout ?? '').replace(/\r?\n$/, '') : '',
      ...(fault && { fault: { ...fault, why: [fault.why, ...notes, printed].join('\n').trim() } }),
    };
  }
  return { run };
}
