// Runs a prompt harness outside a tree. It has no code, so it needs no sandbox.
import { charge, type Tariff } from '../../schema/derived.ts';
import { requestId } from '../../schema/slots.ts';
import { DEFAULT_MAX_TOKENS, type ModelCall, type Reply } from '../../schema/tape.ts';
import type { EngineTask } from '../../schema/tree-task.ts';
import { answerIn, asCode } from '../evaluate/text-task.ts';
import type { Runner, Trial } from '../trial.ts';
import { type PromptRequest, Refused, requestFor, solveWithPrompt, viewOf } from './prompt-harness.ts';
import { replyTo } from './replies.ts';

export interface PromptHarness {
  system: string;
}

const callOf = (request: PromptRequest): ModelCall => ({ ...request, maxTokens: DEFAULT_MAX_TOKENS });

/** A trial's first request. Only a code task with several files to write has more. */
export const promptCall = ({ system }: PromptHarness, task: EngineTask): ModelCall =>
  callOf(requestFor(system, viewOf(asCode(task))));

/** `price` is in billionths of a dollar a token. */
export function promptRunner({ model, price }: { model: string; price?: Tariff }): Runner<PromptHarness, EngineTask> {
  return {
    async run({ system }, task, run, replies) {
      const usage = { inputTokens: 0, outputTokens: 0, ...(price && { cost: 0 }) };
      const trial: Trial = { run, output: '', files: [], transcript: [], usage };

      async function complete(asked: PromptRequest): Promise<Reply> {
        const call = callOf(asked);
        const missing = { request: requestId(model, call), run, repeat: 0, call };
        const reply = await replyTo(missing, replies, `Task ${task.id}`);
        const { text, stopReason, inputTokens, outputTokens, tooLong } = reply;
        const turn = `[user]\n${asked.messages[0]?.content}`;
        const request = asked.system === undefined ? turn : `[system]\n${asked.system}\n\n${turn}`;
        trial.transcript.push({ type: 'call', request, reply: tooLong ?? text, stopReason, inputTokens, outputTokens });
        usage.inputTokens += inputTokens;
        usage.outputTokens += outputTokens;
        if (price) usage.cost = (usage.cost ?? 0) + charge(reply, price);
        if (tooLong !== undefined) throw new Refused(`The provider refused the request as too long: ${tooLong}`);
        return reply;
      }

      try {
        const { files } = await solveWithPrompt(system, viewOf(asCode(task)), complete);
        return task.format === 'text' ? { ...trial, output: answerIn(files) } : { ...trial, files: [...files] };
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        return { ...trial, fault: { outcome: 'harness-error', why: error.message } };
      }
    },
  };
}
