// Shows that a command harness starts, at no cost. It runs as in a trial, but its requests go to a listener that answers
// none, and it is ended as soon as they show that it has read its files.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import {
  type AnyTask,
  CannotStart,
  type Entrant,
  failureOf,
  firstUnread,
  type Prepared,
  prepareTrial,
  silentEnd,
  unreadError,
} from '../../bench/runners/command.ts';
import { AGENT_FILE } from '../../bench/runners/presets.ts';
import { bodyOf } from '../../model/proxy/http.ts';
import type { Finished, Sandbox } from '../../sandbox/command/api.ts';
import type { CommandHarness } from '../../schema/command-harness.ts';
import type { Entry } from '../../schema/command-task.ts';
import { PetriError } from '../../schema/errors.ts';
import type { ReadHarness } from '../files/command-harness.ts';

/** A crash on one task may be the harness's own, and scores 0. One on each of this many is a harness that cannot start. */
const TASKS_TO_TRY = 3;
/** An agent may ask for a title or a summary before it sends the task. */
const MOST_REQUESTS = 4;

const CALL = /\/(chat\/completions|responses|messages)\/?(\?|$)/;
const Named = z.object({ model: z.string().min(1) });

/** `done` is absent when the command was ended from here. */
async function listen(
  sandbox: Sandbox,
  { command, marks }: Prepared,
): Promise<{ requests: string[]; done?: Finished }> {
  const folder = mkdtempSync(join(tmpdir(), 'petri-start-'));
  const socket = join(folder, 's');
  const requests: string[] = [];
  const enough = new AbortController();
  const server = createServer(async (request, response) => {
    const body = await bodyOf(request, () => {}).catch(() => undefined);
    const isCall = request.method === 'POST' && CALL.test(request.url ?? '');
    if (isCall && body !== undefined) requests.push(body);
    if (requests.length >= MOST_REQUESTS || (requests.length > 0 && !firstUnread(marks, requests))) enough.abort();
    // An agent may ask what models there are, and must not take a refusal of that for a fault of its own.
    else if (/\/models/.test(request.url ?? '')) enough.abort();
    else response.writeHead(isCall ? 400 : 404).end('{"error":{"message":"This is no trial, and has no model."}}');
  });
  try {
    await once(server.listen(socket), 'listening');
    return { requests, done: await sandbox.run({ ...command, socket, signal: enough.signal, readChange: false }) };
  } catch (error) {
    if (enough.signal.aborted) return { requests };
    throw error;
  } finally {
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true, force: true });
  }
}

function namesModel(request: string): boolean {
  try {
    return Named.safeParse(JSON.parse(request)).success;
  } catch {
    return false;
  }
}

function adviceOn({ harness, model }: Entrant & { harness: ReadHarness }, { stdout, stderr }: Finished): string[] {
  const { manifest, entries, leftOut } = harness;
  const printed = stdout + stderr;
  const words = 'run' in manifest ? manifest.run.split(/\s+/).map((word) => word.replace(/^\.\//, '')) : [];
  const misplaced = entries.find(({ path }) => words.includes(path))?.path;
  const isOffline = /name resolution|resolve host|ENOTFOUND|EAI_AGAIN|Connection error|ECONNREFUSED/.test(printed);
  return [
    misplaced && `The command starts in the task's folder, so write $PETRI_HARNESS/${misplaced}.`,
    !model && printed.includes('PETRI_MODEL') && 'PETRI_MODEL is set only when you name a model with --model.',
    isOffline && 'A trial has no network. Send its calls to $OPENAI_BASE_URL or $ANTHROPIC_BASE_URL.',
    leftOut.length > 0 &&
      `Ignored files, .env and installed packages are left out: ${leftOut.slice(0, 8).join(', ')}. Let "setup" build or install what it needs, and give variables in "env".`,
    leftOut.length === 0 &&
      /No module named|Cannot find (module|package)|command not found/.test(printed) &&
      'A trial has none of the packages that you installed for yourself. Install them with "setup" in harness.json.',
  ].filter((sentence) => typeof sentence === 'string');
}

/** A harness at the top of the repository that its tasks were mined from holds their tests and their fixes. */
export async function requireNoAnswers({ label, entries }: CommandHarness, tasks: readonly AnyTask[]): Promise<void> {
  const own = new Map(entries.flatMap((entry) => (entry.kind === 'text' ? [[entry.path, entry.text]] : [])));
  const isHeld = (entry: Entry): boolean =>
    entry.kind === 'text' &&
    entry.text.trim() !== '' &&
    own.get(entry.path) === entry.text &&
    !AGENT_FILE.test(entry.path);
  for (const task of own.size > 0 ? tasks : []) {
    if (task.format !== 'command') continue;
    const held = [...(await task.tests.read()), ...((await task.solution?.files.read()) ?? [])].filter(isHeld);
    const given = new Set(held.length > 0 ? (await task.starter.read()).filter(isHeld).map(({ path }) => path) : []);
    const secret = held.find(({ path }) => !given.has(path));
    if (secret) {
      throw new PetriError(
        'bad-input',
        `${label}/${secret.path} is part of the hidden tests or the reference of task ${task.id}, and the agent could read it. Give the harness a folder of its own.`,
      );
    }
  }
}

export async function requireStart(
  sandbox: Sandbox,
  entrant: Entrant & { harness: ReadHarness },
  tasks: readonly AnyTask[],
): Promise<void> {
  const { harness, model } = entrant;
  let first: CannotStart | undefined;
  for (const task of tasks.slice(0, TASKS_TO_TRY)) {
    const prepared = await prepareTrial(sandbox, entrant, task);
    const { requests, done } = await listen(sandbox, prepared);
    const unread = requests.length > 0 && firstUnread(prepared.marks, requests);
    if (unread) throw unreadError(harness, unread);
    if (!model && requests.length > 0 && !requests.some(namesModel))
      throw new CannotStart(
        harness,
        'Its request names no model. Name one with --model, which it gets as $PETRI_MODEL.',
      );
    if (!done || requests.length > 0) return;
    // A command of the user's own need not call a model at all.
    if ('run' in harness.manifest && !failureOf(done, prepared.command)) return;
    first ??= new CannotStart(
      harness,
      [silentEnd(task, done, prepared.command).trim(), ...adviceOn(entrant, done)].join('\n'),
    );
  }
  if (first) throw first;
}
