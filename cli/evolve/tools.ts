// What the proposer may read. The tools ask the host with no key, so they cannot reach a sealed task.
import { z } from 'zod';
import { PetriError } from '../../schema/errors.ts';
import { TaskId } from '../../schema/fields.ts';
import { parseJson, parseShape } from '../../schema/parse.ts';
import { MergeRequest } from '../../schema/requests.ts';
import type { Tool, ToolCall, ToolResult } from '../../schema/tape.ts';
import { cutText } from '../../schema/text.ts';
import { traceText } from '../../tree/views/trace-text.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { quoted } from './prompt.ts';

type Source = Pick<AuditedTree, 'client' | 'name'>;

const RESULT_BYTES = 24_000;

const Ref = MergeRequest.shape.parent;

function readTool<Input>(
  name: string,
  description: string,
  input: z.ZodType<Input>,
  read: (source: Source, input: Input) => Promise<string>,
): { offered: Tool; read(source: Source, json: string): Promise<string> } {
  const { $schema: _, ...schema } = z.toJSONSchema(input);
  return {
    offered: { name, description, inputSchema: JSON.stringify(schema) },
    read: (source, json) => read(source, parseShape(input, parseJson(json, 'The input'), 'The input')),
  };
}

const TOOLS = [
  readTool(
    'diff',
    "A version's change, as a unified diff: from its parent, or from the version `from`.",
    z.object({ id: Ref, from: Ref.optional() }),
    ({ client, name }, { id, from }) => client.diff(name, id, from),
  ),
  readTool(
    'failures',
    'The public tasks that a version fails, each with its reason.',
    z.object({ id: Ref }),
    async ({ client, name }, { id }) => {
      const { failures, scoreBp, blockedBy = 'It has no score.' } = await client.version(name, id);
      const rows = failures.map(({ task, failedRuns, why }) => `${task}: fails ${failedRuns} runs: ${why}`);
      return scoreBp === undefined ? blockedBy : rows.join('\n') || 'It passes every task.';
    },
  ),
  readTool(
    'gains',
    'The public tasks that a version gained on its baseline. Read each with `trace`, in both versions.',
    z.object({ id: Ref }),
    async ({ client, name }, { id }) => {
      const { tasks, baselineNumber } = await client.version(name, id);
      const gained = tasks.filter(({ change }) => change === 'gained').map(({ task }) => task);
      return baselineNumber && gained.length > 0
        ? `On ${baselineNumber} it gained:\n${gained.join('\n')}`
        : 'It gained no task.';
    },
  ),
  readTool(
    'trace',
    'How a version failed one public task, or with `passed` how it passed: the conversation, what it produced and what the scorer said.',
    z.object({ id: Ref, task: TaskId, passed: z.boolean().optional() }),
    async ({ client, name }, { id, task, passed }) =>
      traceText(await client.taskTrace(name, id, task), passed ? 'pass' : 'fail'),
  ),
];

export const READ_TOOLS: Tool[] = TOOLS.map(({ offered }) => offered);

/** A mistake in the call is the model's to put right. Any other error ends the round. */
export async function runTool(source: Source, { id, name, arguments: json }: ToolCall): Promise<ToolResult> {
  const tool = TOOLS.find(({ offered }) => offered.name === name);
  if (!tool)
    return { id, content: `The tools are ${READ_TOOLS.map((known) => known.name).join(', ')}.`, isError: true };
  try {
    return { id, content: quoted(`what ${name} gave`, cutText(await tool.read(source, json), RESULT_BYTES)) };
  } catch (error) {
    if (!(error instanceof PetriError && [1, 2].includes(error.exitCode))) throw error;
    return { id, content: error.message, isError: true };
  }
}
