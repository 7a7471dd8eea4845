// `--trajectories`: writes each trial in ATIF, the Agent Trajectory Interchange Format that Harbor reads.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRecord } from '../../bench/files/fields.ts';
import type { ScoredTrial, Side } from '../../bench/trial.ts';
import { sha256Hex } from '../../schema/bytes.ts';
import { contentId, shortId } from '../../schema/ids.ts';
import type { Models } from '../../schema/settings.ts';
import { OWN_MODEL } from '../../schema/settings.ts';
import type { TraceEvent } from '../../schema/trace.ts';
import { readTextFile, requireEmpty } from '../files/folders.ts';
import { unwritable } from '../files/writable.ts';
import type { Outcome } from './outcomes.ts';
import type { Plan } from './plan.ts';
import type { AnyTask } from './sides.ts';

interface Step {
  source: 'system' | 'user' | 'agent';
  message: string;
  model_name?: string;
  tool_calls?: { tool_call_id: string; function_name: string; arguments: object; extra?: object }[];
  observation?: { results: { source_call_id?: string; content: string; extra?: object }[] };
  metrics?: { prompt_tokens: number; completion_tokens: number };
  extra?: object;
}

type Call = Extract<TraceEvent, { type: 'call' }>;

/** Whose trials they are. */
export interface Author extends Partial<Models> {
  name: string;
  /** A digest of its files. */
  version: string;
}

/** ATIF takes only an object for arguments. A model may write anything, and a custom tool takes plain text. */
function argumentsOf(text: string): { arguments: object; extra?: object } {
  try {
    const value: unknown = JSON.parse(text);
    if (isRecord(value)) return { arguments: value };
  } catch {
    // It is kept as text.
  }
  return { arguments: {}, extra: { raw_arguments: text } };
}

/** A transcript lays out a conversation's first request as `[system]`, then `[user]`. A later one is only its new turn. */
function turnsOf(request: string, prompt: string): Step[] {
  const mark = '\n\n[user]\n';
  if (!request.startsWith('[system]\n'))
    return request ? [{ source: 'user', message: request.replace(/^\[user\]\n/, '') }] : [];
  const at = request.endsWith(mark + prompt) ? request.length - (mark + prompt).length : request.indexOf(mark);
  const system: Step = { source: 'system', message: request.slice('[system]\n'.length, at < 0 ? undefined : at) };
  return at < 0 ? [system] : [system, { source: 'user', message: request.slice(at + mark.length) }];
}

function stepsOf(transcript: readonly TraceEvent[], prompt: string, { models }: Author): Step[] {
  const steps: Step[] = [];
  /** ATIF puts a tool's result in the step that called it, where a transcript has it in the next request. */
  const callers = new Map<string, Step>();

  function addCall({ chat, role, label, request, results = [], reply, toolCalls, stopReason, ...used }: Call): void {
    for (const { id, content, isError } of results) {
      const caller = callers.get(`${chat} ${id}`);
      const result = { content, ...(isError && { extra: { is_error: true } }) };
      if (!caller)
        steps.push({
          source: 'system',
          message: `The result of the tool call ${id}`,
          observation: { results: [result] },
        });
      else
        caller.observation = { results: [...(caller.observation?.results ?? []), { source_call_id: id, ...result }] };
    }
    const step: Step = {
      source: 'agent',
      message: reply,
      model_name: models?.find((one) => one.role === role)?.model,
      tool_calls: toolCalls?.map((call) => ({
        tool_call_id: call.id,
        function_name: call.name,
        ...argumentsOf(call.arguments),
      })),
      metrics: { prompt_tokens: used.inputTokens, completion_tokens: used.outputTokens },
      extra: { stop_reason: stopReason, chat, label },
    };
    for (const { id } of toolCalls ?? []) callers.set(`${chat} ${id}`, step);
    steps.push(...turnsOf(request, prompt), step);
  }

  for (const event of transcript) {
    if (event.type === 'call') addCall(event);
    else if (event.type === 'log')
      steps.push({ source: 'system', message: `${event.kind} ${event.data ?? ''}`.trim(), extra: { log: true } });
    else {
      const observation = { results: [{ content: event.output }] };
      steps.push({ source: 'system', message: `The harness ran tests: ${event.outcome}`, observation });
    }
  }
  return transcript.some(({ type }) => type === 'call') ? steps : [{ source: 'user', message: prompt }, ...steps];
}

export function trajectoryOf(
  author: Author,
  task: { id: string; prompt: string },
  { trial, scoreBp, why }: ScoredTrial,
): object {
  const { run, usage, output, files, change, fault } = trial;
  const steps = stepsOf(trial.transcript, task.prompt, author);
  return {
    schema_version: 'ATIF-v1.8',
    agent: { name: author.name, version: author.version, model_name: author.model },
    steps: steps.map((step, i) => ({ step_id: i + 1, ...step })),
    final_metrics: {
      total_prompt_tokens: usage.inputTokens,
      total_completion_tokens: usage.outputTokens,
      total_cost_usd: usage.cost === undefined ? undefined : usage.cost / 1e9,
      total_steps: steps.length,
    },
    extra: {
      task_id: task.id,
      run: run + 1,
      reward: scoreBp / 10_000,
      why,
      fault: fault?.outcome,
      output,
      files,
      change,
    },
  };
}

/** An id that some file system would change, or take for another, gets a digest. */
function folderOf(id: string): string {
  const plain = id
    .toLowerCase()
    .replace(/[^a-z\d_-]+/g, '-')
    .slice(0, 60);
  return plain === id ? id : `${plain}.${sha256Hex(id).slice(0, 8)}`;
}

const README =
  'Written by petri compare --trajectories: SIDE/TASK/RUN.json, in ATIF. Running it again replaces a/ and b/.\n';

/** Takes a new folder, or one that an earlier comparison wrote, as when a command is run again to go on. */
async function claimFolder(dir: string): Promise<void> {
  const readme = join(dir, 'README.txt');
  if ((await readTextFile(readme).catch(() => '')) !== README) await requireEmpty(dir);
  try {
    mkdirSync(dir, { recursive: true });
    writeFileSync(readme, README);
  } catch (error) {
    throw unwritable(dir, error);
  }
}

/** Writes DIR/TASK/RUN.json. */
export function writeTrajectory(
  dir: string,
  author: Author,
  task: { id: string; prompt: string },
  result: ScoredTrial,
): void {
  // Python's JSON takes half of a surrogate pair, and Harbor's models do not.
  const whole = (_: string, value: unknown): unknown => (typeof value === 'string' ? value.toWellFormed() : value);
  const folder = join(dir, folderOf(task.id));
  try {
    mkdirSync(folder, { recursive: true });
    const text = JSON.stringify(trajectoryOf(author, task, result), whole, 2);
    writeFileSync(join(folder, `${result.trial.run + 1}.json`), `${text}\n`);
  } catch (error) {
    throw unwritable(dir, error);
  }
}

type Sides = [Side<AnyTask, Outcome>, Side<AnyTask, Outcome>];

/** The same sides, writing each trial as it ends. A comparison that starts again leaves nothing of its first try. */
export async function withTrajectories(plan: Plan, [a, b]: Sides): Promise<Sides> {
  const { trajectories } = plan;
  if (trajectories === undefined) return [a, b];
  await claimFolder(trajectories);
  const writing = (name: 'a' | 'b', side: Sides[0]): Sides[0] => {
    const { label, files, command, settings } = plan[name];
    const version = shortId(command?.filesId ?? contentId(files));
    const model = settings.model === OWN_MODEL ? undefined : settings.model;
    const author = { name: label, version, model, models: settings.models };
    const dir = join(trajectories, name);
    rmSync(dir, { recursive: true, force: true });
    return async (task, runs) =>
      (await side(task, runs)).map(({ scored, ...outcome }) => {
        if (scored) writeTrajectory(dir, author, task, scored);
        return outcome;
      });
  };
  return [writing('a', a), writing('b', b)];
}
