// The tools that only `petri mcp` has. Their caller is a model, so what the user must decide is an option of the server's
// and never an argument: the cap, consent to a tree's programs, and what of a command may change. There is no `init`,
// which reads sealed tasks and fixes a tree's terms for good.
import { relative } from 'node:path';
import { z } from 'zod';
import {
  InTree,
  localTools,
  type McpTool,
  type ProposedChange,
  Ref,
  treeTool,
  withChangedTasks,
} from '../../client/mcp/tools.ts';
import { PetriError } from '../../schema/errors.ts';
import { applyPatch } from '../../schema/patch.ts';
import { compareTool } from '../compare/called.ts';
import { type Bounds, requireInBounds, requireOwnersWord } from '../evolve/bounds.ts';
import { isCommandVersion } from '../files/command-harness.ts';
import { Allowance } from '../live/allowance.ts';
import type { SpendOptions } from '../live/spending.ts';
import type { Session } from '../session/session.ts';
import type { Consent } from '../trials/consent.ts';
import { tryWorkspace } from '../workspace/try.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { ConfirmInput, Desk, EvolveInput, RecordInput, VerifyInput } from './desk.ts';
import { checkoutVersion } from './steps.ts';

export type ServerOptions = SpendOptions & Consent & Bounds;

const CAPPED = "It calls a model, within this server's cap, and pays for nothing twice.";
const OfVersion = InTree.extend({ id: Ref });

export function machineTools(session: Session, options: ServerOptions): McpTool[] {
  if (options.runCommands && !session.namedTree)
    throw new PetriError('bad-input', 'An agreement is to one tree, so give --tree with --run-commands.');
  const bounds = { mayChange: options.mayChange };
  const allowance = new Allowance(
    options,
    "This server's cap does not cover the rest. What was paid for is kept. Ask the user to start `petri mcp` again, with a higher --max-tokens or --max-usd if need be.",
  );
  const desk = new Desk(session, allowance, options, bounds);

  /** The caller writes a program that will run here, as the proposer of `evolve` does, and has the same bounds. */
  async function bounded(tree: string, change: ProposedChange): Promise<Workspace> {
    const { workspace, before } = await desk.workspaceOf(tree, change);
    if (!isCommandVersion(before)) return workspace;
    if (bounds.mayChange) requireOwnersWord((await session.audit(tree)).state, (await session.signer()).pub, bounds);
    const { parent, merges } = change;
    const merge = merges === undefined ? undefined : await session.client.merge(tree, { parent, merges });
    requireInBounds(before, workspace.harness, bounds, merge && applyPatch(before, merge.files, merge.remove));
    return workspace;
  }

  return [
    compareTool(session, allowance),
    ...localTools({
      check: async (tree, change) =>
        withChangedTasks(await tryWorkspace(session, await bounded(tree, change), options)),
      async submit(tree, change) {
        const { parent } = (await bounded(tree, change)).proposal;
        return (await session.client.propose(tree, await session.signer(), { ...change, parent })).id;
      },
    }),
    treeTool(
      {
        name: 'record',
        description: `Gives a NOT_SCORED version its score, by paying for the replies or trials that it lacks. Only the tree's owner and recorders may. ${CAPPED}`,
        input: OfVersion.extend(RecordInput.shape),
        writes: true,
      },
      async (_, tree, { id, ...input }) => withChangedTasks(await desk.record(tree, id, input)),
    ),
    treeTool(
      {
        name: 'verify',
        description:
          "Runs a scored version and its baseline again on this machine, and signs a report. It calls no model. An author's own report does not count, so on a solo tree pass `solo`.",
        input: OfVersion.extend(VerifyInput.shape),
        writes: true,
      },
      async (_, tree, { id, ...input }) => withChangedTasks(await desk.verify(tree, id, input)),
    ),
    treeTool(
      {
        name: 'confirm',
        description: `Tries an UNCONFIRMED version against the head on the sealed tasks, and shows nothing of them. That takes one of the tree's few looks, and one that fails never comes back. ${CAPPED}`,
        input: OfVersion.extend(ConfirmInput.shape),
        writes: true,
      },
      async (_, tree, { id, ...input }) => withChangedTasks(await desk.confirm(tree, id, input)),
    ),
    treeTool(
      {
        name: 'checkout',
        description:
          "Writes a version's files to `dir`/harness. `carries` lists the edits in it that have not won by themselves.",
        input: OfVersion.extend({
          dir: z.string().min(1).describe("A new or empty folder, inside the server's working folder"),
          standalone: z.boolean().optional().describe('Also writes index.js, which runs it with no package installed'),
        }),
        writes: true,
      },
      async (_, tree, { id, dir, standalone }) => {
        if (/^\.\.([\\/]|$)/.test(relative('.', dir)))
          throw new PetriError('bad-input', `\`dir\` must be inside ${process.cwd()}. Nothing was written.`);
        // `compare` runs any folder, so to write a stranger's command needs the consent that to run it does.
        return checkoutVersion(await desk.agreedTree(tree), id, dir, { standalone });
      },
    ),
    treeTool(
      {
        name: 'evolve',
        description: `Lets a model propose versions from the digest and the traces, and records, verifies and confirms each as far as this key can. It may take many minutes, and spend looks. \`stopped\` and \`reason\` say why it ended. ${CAPPED}`,
        input: InTree.extend(EvolveInput.shape),
        writes: true,
        addsEachTime: true,
      },
      async (_, tree, input) => {
        const { rounds, ...rest } = await desk.evolve(tree, input);
        return {
          ...rest,
          rounds: rounds.map(({ version, problem }) => ({ version: version && withChangedTasks(version), problem })),
        };
      },
    ),
  ];
}
