import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import { everyRun, solveAll } from '../../bench/evaluate/solve.ts';
import type { BenchTask } from '../../bench/files/tasks.ts';
import { sampleTurn } from '../../fixtures/agent/model.ts';
import {
  AGENT_FEEDBACK,
  AGENT_LOOKS,
  AGENT_PROPOSALS,
  AGENT_SETTINGS,
  AGENT_TASKS,
} from '../../fixtures/agent/tree.ts';
import type { MissingReply } from '../../sandbox/api.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { modelFor } from '../../schema/settings.ts';
import { slotKey } from '../../schema/slots.ts';
import { estimateInputTokens, estimateTokens, type Reply } from '../../schema/tape.ts';
import { referenceAgent } from '../workspace/contract.ts';
import { type NewReplies, type SampleTreePlan, taping } from './sample.ts';

export function replyTo({ request, run, repeat, call }: MissingReply, loaded: BenchTask, model: string): Reply {
  const { text, toolCalls } = sampleTurn(loaded, model, call.messages, run);
  const written = [text, ...(toolCalls ?? []).map((made) => made.name + made.arguments)].join('');
  const tokens = { inputTokens: estimateInputTokens(call), outputTokens: estimateTokens(written) };
  const stopReason = toolCalls ? 'tool_use' : 'end_turn';
  return { request, run, repeat, text, toolCalls, stopReason, ...tokens, estimated: true };
}

/** Runs a version as a recorder would, with the sample models answering what the tape cannot. */
async function record(evaluator: Evaluator, harness: SourceFile[], bench: BenchTask[]): Promise<NewReplies> {
  const { settings } = evaluator;
  const recorded = new Map<string, Reply[]>();
  for (const loaded of bench) {
    const replies = async (missing: MissingReply[]): Promise<Reply[]> => {
      const onTape = new Map((await evaluator.replies(missing)).map((reply) => [slotKey(reply), reply]));
      return missing.map((slot) => {
        const held = onTape.get(slotKey(slot));
        if (held) return held;
        const model = modelFor(settings, slot.role);
        const reply = replyTo(slot, loaded, model);
        recorded.set(model, [...(recorded.get(model) ?? []), reply]);
        return reply;
      });
    };
    await solveAll({ ...evaluator, replies }, harness, loaded.task, everyRun(evaluator), settings.policy.fuel);
  }
  return recorded;
}

export function agentSample(builtIn: BenchTask[]): SampleTreePlan {
  const all = builtIn.map((loaded) => ({ ...loaded, task: { ...loaded.task, feedback: AGENT_FEEDBACK } }));
  const bench = all.filter(({ task }) => AGENT_TASKS.includes(task.id));
  const sealed = all.filter((loaded) => !bench.includes(loaded));
  return {
    plan: { ...AGENT_SETTINGS, tasks: bench.map(({ task }) => task) },
    root: referenceAgent,
    proposals: AGENT_PROPOSALS,
    record: taping((evaluator, { harness }) => record(evaluator, harness, bench)),
    sealed: {
      ...AGENT_LOOKS,
      tasks: sealed.map(({ task }) => task),
      record: (evaluator, { harness }) => record(evaluator, harness, sealed),
    },
  };
}
