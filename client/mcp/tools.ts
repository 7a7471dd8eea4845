// The tools of /mcp and `petri mcp`. They reach a ledger through the typed client alone.

import { z } from 'zod';
import { PetriError } from '../../schema/errors.ts';
import { TaskId, TreeName } from '../../schema/fields.ts';
import { MergeRequest, PrepareRequest, ProposalRequest } from '../../schema/requests.ts';
import type { TreeListing, VersionDetail } from '../../schema/views.ts';
import type { PetriClient } from '../client.ts';
import { onlyTree } from '../only-tree.ts';

/** The ledger that the tools work on. */
export interface Ledgers {
  client: PetriClient;
  trees(): Promise<TreeListing[]>;
  /** Set when the server was started for one tree alone. */
  tree?: string;
}

export interface McpTool {
  name: string;
  description: string;
  input: z.ZodType;
  writes: boolean;
  /** Whether the same call, made again, does more. */
  addsEachTime?: boolean;
  /** Gives text as it is to be read, or data. */
  call(input: unknown, ledgers: Ledgers): Promise<string | object>;
}

/** An MCP client gives up on a call after a minute, by default. */
const LONGEST_WAIT_SECONDS = 45;

export const InTree = z.strictObject({
  tree: TreeName.optional().describe('Needed only when there are several trees'),
});
export const Ref = PrepareRequest.shape.parent;
export const ProposedChange = PrepareRequest.omit({ author: true, genesis: true });
export type ProposedChange = z.infer<typeof ProposedChange>;

const CHANGE_HELP =
  '`files` are the changed files, whole. `motif` is a slug that names the idea. Change one idea, and never harness/contract.ts.';
const SUBMIT_HELP =
  "It stays in the tree for good. Waits for the host's check and gives the version as `show` does. If `checkDue` is still true, call `show` with `wait`.";

/** The tree that a call means, whether or not it names one. */
async function treeFor(ledgers: Ledgers, given: string | undefined): Promise<string> {
  const { tree } = ledgers;
  if (given && tree && given !== tree)
    throw new PetriError('refused', `This server was started for tree ${tree} alone. Leave \`tree\` out.`);
  return given ?? tree ?? onlyTree(await ledgers.trees());
}

export function treeTool<Input extends z.infer<typeof InTree>>(
  about: { name: string; description: string; input: z.ZodType<Input>; writes?: boolean; addsEachTime?: boolean },
  run: (client: PetriClient, tree: string, input: Omit<Input, 'tree'>) => Promise<string | object>,
): McpTool {
  return {
    writes: false,
    ...about,
    async call(input, ledgers) {
      const { tree, ...rest } = about.input.parse(input);
      return run(ledgers.client, await treeFor(ledgers, tree), rest);
    },
  };
}

/** A row for every task would fill a model's context, and `failures` already names those that fail. */
export function withChangedTasks<T extends Pick<VersionDetail, 'tasks'>>(version: T): T {
  return { ...version, tasks: version.tasks.filter((row) => row.change !== 'same') };
}

async function afterCheck(client: PetriClient, tree: string, id: string): Promise<VersionDetail> {
  return withChangedTasks(await client.version(tree, id, { wait: LONGEST_WAIT_SECONDS }));
}

const READ_TOOLS: McpTool[] = [
  {
    name: 'trees',
    description: 'Lists the trees. A tree is one bench, one model and the versions measured on them.',
    input: z.strictObject({}),
    writes: false,
    call: async (_, ledgers) => ({ trees: await ledgers.trees() }),
  },
  treeTool(
    {
      name: 'digest',
      description: 'What won, what failed and what nobody has tried. Read it before you propose.',
      input: InTree.extend({ maxTokens: z.int().min(1).max(100_000).optional() }),
    },
    async (client, tree, options) => (await client.digest(tree, options)).text,
  ),
  treeTool(
    {
      name: 'show',
      description:
        "A version's status and why, who must act next, its scores (in a field that ends in Bp, 10000 is 100%), the tasks that it gained or lost, and its failures.",
      input: InTree.extend({
        id: Ref,
        wait: z.number().min(0).max(LONGEST_WAIT_SECONDS).optional().describe('The most seconds to wait'),
        until: z.enum(['check', 'verdict']).optional().describe("What to wait for. The default is the host's check."),
      }),
    },
    async (client, tree, { id, ...options }) => withChangedTasks(await client.version(tree, id, options)),
  ),
  treeTool(
    {
      name: 'files',
      description:
        "A version's harness, by default the head's. In a TypeScript one, harness/contract.ts has all that it may use.",
      input: InTree.extend({ id: Ref.default('head') }),
    },
    async (client, tree, { id: ref }) => {
      const { id } = await client.version(tree, ref);
      return { id, files: await client.files(tree, id) };
    },
  ),
  treeTool(
    {
      name: 'diff',
      description: "A version's change, as a unified diff: from its parent, or from the version `from`.",
      input: InTree.extend({ id: Ref, from: Ref.optional() }),
    },
    (client, tree, { id, from }) => client.diff(tree, id, from),
  ),
  treeTool(
    {
      name: 'merge',
      description:
        "Joins two versions' changes, and records nothing. Settle the markers in each of `conflicts`, then propose with `parent`, `merges`, `files` and `remove`. The digest names pairs worth trying.",
      input: InTree.extend(MergeRequest.shape),
    },
    (client, tree, request) => client.merge(tree, request),
  ),
  treeTool(
    {
      name: 'trace',
      description:
        "A version's runs of one task, as `failures` and `passes`: the requests, the replies, the code and what the tests printed. Read a gained task in the winner and in its parent.",
      input: InTree.extend({ id: Ref, task: TaskId.describe("A public task's id") }),
    },
    (client, tree, { id, task }) => client.taskTrace(tree, id, task),
  ),
];

/** A server holds no agent's key, so the agent signs between `prepare` and `submit`. */
export const hostedTools = (): McpTool[] => [
  ...READ_TOOLS,
  treeTool(
    {
      name: 'prepare',
      description: `Gives the \`body\` of a proposal and the text to \`sign\`, and records nothing. \`author\` is your Ed25519 public key in hex. ${CHANGE_HELP}`,
      input: PrepareRequest.extend(InTree.shape),
    },
    async (client, tree, request) => client.prepare(tree, { genesis: (await client.tree(tree)).genesis, ...request }),
  ),
  treeTool(
    {
      name: 'submit',
      description: `Records a proposal: the \`body\` from \`prepare\`, with \`sig\`, your Ed25519 signature of its \`sign\` text in hex. ${SUBMIT_HELP}`,
      input: ProposalRequest.extend(InTree.shape),
      writes: true,
    },
    async (client, tree, request) => afterCheck(client, tree, (await client.submit(tree, request)).id ?? ''),
  ),
];

/** What only the user's own machine has: their key, and a sandbox that runs unsigned code. */
export interface LocalMachine {
  /** Gives the new version's id. */
  submit(tree: string, change: ProposedChange): Promise<string>;
  check(tree: string, change: ProposedChange): Promise<object>;
}

export const localTools = (machine: LocalMachine): McpTool[] => [
  ...READ_TOOLS,
  treeTool(
    {
      name: 'check',
      description: `Runs the host's guards and the score on a proposal, on this machine, and records nothing. Use it before \`submit\`. ${CHANGE_HELP}`,
      input: ProposedChange.extend(InTree.shape),
    },
    (_, tree, change) => machine.check(tree, change),
  ),
  treeTool(
    {
      name: 'submit',
      description: `Signs a proposal with this machine's key, and records it. ${SUBMIT_HELP} It spends nothing: if it is NOT_SCORED, call \`record\`. ${CHANGE_HELP}`,
      input: ProposedChange.extend(InTree.shape),
      writes: true,
    },
    async (client, tree, change) => afterCheck(client, tree, await machine.submit(tree, change)),
  ),
];
