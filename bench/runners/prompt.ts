// Runs a prompt harness: a lone text file, sent as the system prompt. It has no code, so it needs no sandbox.
import type { TaskView } from '../../harness/contract.ts';
import { buildRequest } from '../../harness/prompt.ts';
import { extractProgram } from '../../harness/recovery.ts';
import { charge, languageOf, type Tariff } from '../../schema/derived.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { requestId } from '../../schema/slots.ts';
import { DEFAULT_MAX_TOKENS, type ModelCall, type Reply } from '../../schema/tape.ts';
import type { Task } from '../../schema/task.ts';
import { oneLine } from '../../schema/text.ts';
import type { TextTask } from '../../schema/text-task.ts';
import type { Runner, Trial } from '../trial.ts';
import { replyTo, withoutThinking } from './replies.ts';

export interface PromptHarness {
  system: string;
}

/** A code task, posed for one of its files. Those written so far stand in place of their stubs. */
export function viewOf(task: Task, entryFile: string, written: readonly SourceFile[]): TaskView {
  const { id: taskId, prompt, constraints, format } = task;
  const stubs = task.starter.filter(({ path }) => !written.some((file) => file.path === path));
  return {
    ...{ taskId, prompt, constraints, format, language: languageOf(task), feedback: 0 },
    ...{ entryFile, solutionFiles: [entryFile], starterFiles: [...written, ...stubs] },
    exportedSymbols: entryFile === task.entry ? task.exports : [],
  };
}

/** What the baseline harness asks, as one turn, since the system prompt is the thing under test. */
function turnFor(view: TaskView): string {
  const { messages, system } = buildRequest(view);
  return [...messages.map(({ content }) => content), system].join('\n\n');
}

const callOf = ({ system }: PromptHarness, content: string): ModelCall => ({
  ...(system.trim() !== '' && { system }),
  messages: [{ role: 'user', content }],
  maxTokens: DEFAULT_MAX_TOKENS,
});

/** A trial's first request. Only a code task with several files to write has more. */
export const promptCall = (harness: PromptHarness, task: Task | TextTask): ModelCall =>
  callOf(harness, task.format === 'text' ? task.prompt : turnFor(viewOf(task, task.entry, [])));

function faultIn({ tooLong, stopReason, text }: Reply): string | undefined {
  if (tooLong !== undefined) return `The provider refused the request as too long: ${tooLong}`;
  if (stopReason !== 'refusal') return undefined;
  return `The model or its content filter refused to answer${text.trim() ? `: ${oneLine(text, 200)}` : '.'}`;
}

/** `price` is in billionths of a dollar a token. */
export function promptRunner({
  model,
  price,
}: {
  model: string;
  price?: Tariff;
}): Runner<PromptHarness, Task | TextTask> {
  return {
    async run(harness, task, run, replies) {
      const usage = { inputTokens: 0, outputTokens: 0, ...(price && { cost: 0 }) };
      const trial: Trial = { run, output: '', files: [], transcript: [], usage };

      async function ask(turn: string): Promise<string> {
        const call = callOf(harness, turn);
        const missing = { request: requestId(model, call), run, repeat: 0, call };
        const reply = await replyTo(missing, replies, `Task ${task.id}`);
        const { text, stopReason, inputTokens, outputTokens, tooLong } = reply;
        const request = `${call.system === undefined ? '' : `[system]\n${call.system}\n\n`}[user]\n${turn}`;
        trial.transcript.push({ type: 'call', request, reply: tooLong ?? text, stopReason, inputTokens, outputTokens });
        usage.inputTokens += inputTokens;
        usage.outputTokens += outputTokens;
        if (price) usage.cost = (usage.cost ?? 0) + charge(reply, price);
        const why = faultIn(reply);
        if (why) trial.fault = { outcome: 'harness-error', why };
        return why ? '' : text;
      }

      if (task.format === 'text') {
        trial.output = withoutThinking(await ask(task.prompt));
        return trial;
      }
      for (const path of new Set([task.entry, ...(task.solutionFiles ?? [])])) {
        const view = viewOf(task, path, trial.files);
        const text = await ask(turnFor(view));
        if (trial.fault) break;
        trial.files.push({ path, contents: extractProgram(text, view) });
      }
      return trial;
    },
  };
}
