// The owner's loop for callers that are no command line: a program, and a local MCP client. Each step is the function that
// its command calls, under one allowance.
import { z } from 'zod';
import type { ProposedChange } from '../../client/mcp/tools.ts';
import { Metric, ModelId } from '../../schema/fields.ts';
import { applyPatch } from '../../schema/patch.ts';
import type { VersionDetail } from '../../schema/views.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { type Bounds, holdToModels } from '../evolve/bounds.ts';
import { calledBy, EVOLVE_DEFAULTS, evolve, proposerOf } from '../evolve/loop.ts';
import type { Allowance } from '../live/allowance.ts';
import { type RecordingContext, type RecordOptions, recordVersion } from '../live/recording.ts';
import { spentView } from '../live/spending.ts';
import type { Session } from '../session/session.ts';
import { type Consent, requireConsent } from '../trials/consent.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { EvolveResult, Spent } from './api.ts';
import { confirmCandidate } from './steps.ts';
import { verifyVersion } from './verify.ts';

const maxTokens = z.int().min(1).optional().describe('A lower cap for this call');
const solo = z.boolean().optional().describe("On a solo tree, verifies with the owner's two spare keys");
const fresh = z.boolean().optional().describe('Takes no reply or trial that `compare` has kept');

export const RecordInput = z.strictObject({ fresh, maxTokens });
export const ConfirmInput = z.strictObject({ solo, fresh, maxTokens });
export const VerifyInput = z.strictObject({
  solo,
  sign: z.boolean().default(true).describe('With false it only checks, and needs no key'),
});
export const EvolveInput = z.strictObject({
  steps: z.int().min(1).default(EVOLVE_DEFAULTS.steps).describe('How many proposals'),
  parallel: z.int().min(1).max(16).default(EVOLVE_DEFAULTS.parallel).describe('How many to ask for at once'),
  proposer: ModelId.optional().describe("The model or role that proposes. Default: the tree's"),
  metric: Metric.default('score'),
  headOnly: z.boolean().optional().describe('Builds only on the head, and tries no merge'),
  tools: z.boolean().default(true).describe('Whether the proposer may read other versions'),
  wait: z.int().min(0).default(EVOLVE_DEFAULTS.wait).describe('Seconds to wait for verifiers or a recorder'),
  maxTokens,
});

type Paid = VersionDetail & { spent: Spent };

export class Desk {
  readonly #session: Session;
  readonly #allowance: Allowance;
  readonly #options: RecordOptions;
  readonly #bounds: Bounds | undefined;

  /** `bounds` is given when the caller is itself a model. */
  constructor(session: Session, allowance: Allowance, { runCommands }: Consent, bounds?: Bounds) {
    this.#session = session;
    this.#allowance = allowance;
    this.#options = { runCommands, allowServed: allowance.options.allowServed };
    this.#bounds = bounds;
  }

  async workspaceOf(tree: string, { files, remove, ...idea }: ProposedChange) {
    const { client } = this.#session;
    const { id: parent } = await client.version(tree, idea.parent);
    const before = await client.files(tree, parent);
    const workspace: Workspace = {
      dir: '.',
      proposal: { ...idea, tree, parent },
      harness: applyPatch(before, files, remove),
    };
    return { workspace, before };
  }

  /** The tree, once its user has agreed to run its programs. */
  async agreedTree(name: string): Promise<AuditedTree> {
    const tree = await this.#session.audit(name);
    await requireConsent(tree.state, this.#options);
    return tree;
  }

  record(name: string, id: string, { fresh, maxTokens }: z.infer<typeof RecordInput>): Promise<Paid> {
    return this.#paying(name, maxTokens, (context) => recordVersion(context, id, { ...this.#options, fresh }));
  }

  confirm(name: string, id: string, { maxTokens, ...options }: z.infer<typeof ConfirmInput>): Promise<Paid> {
    return this.#paying(name, maxTokens, (context) => confirmCandidate(context, id, { ...this.#options, ...options }));
  }

  async verify(name: string, id: string, options: z.infer<typeof VerifyInput>) {
    const { view, failure } = await verifyVersion(this.#session, await this.agreedTree(name), id, options);
    if (failure) throw failure;
    return view;
  }

  async evolve(name: string, { maxTokens, ...asked }: z.infer<typeof EvolveInput> & Bounds): Promise<EvolveResult> {
    const session = this.#session;
    const tree = await session.audit(name);
    const { runCommands } = this.#options;
    const plan = { ...asked, ...this.#bounds, runCommands, proposer: proposerOf(tree, asked.proposer) };
    return this.#allowance.spend(calledBy(tree, plan.proposer), maxTokens, async (live, explain) => {
      await tree.sync();
      const { evolved, failure } = await evolve({ session, tree, live, signer: await session.signer() }, plan);
      return { ...evolved, reason: failure ? explain(failure).message : evolved.reason, spent: spentView(live) };
    });
  }

  async #paying(
    name: string,
    most: number | undefined,
    work: (context: RecordingContext) => Promise<VersionDetail>,
  ): Promise<Paid> {
    const session = this.#session;
    const tree = await session.audit(name);
    return this.#allowance.spend(tree.state.settings, most, async (live) => {
      // Its turn may have been long in coming.
      await tree.sync();
      const context = { session, tree, live, signer: await session.signer() };
      if (this.#bounds) await holdToModels(context, this.#bounds);
      return { ...(await work(context)), spent: spentView(live) };
    });
  }
}
