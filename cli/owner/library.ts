// `openOwner`: the owner's loop for a program that imports the package. It checks each argument, and prints nothing.
import { z } from 'zod';
import { ProposedChange } from '../../client/mcp/tools.ts';
import { PetriError } from '../../schema/errors.ts';
import { TreeName } from '../../schema/fields.ts';
import { LIMITS } from '../../schema/limits.ts';
import { parseShape } from '../../schema/parse.ts';
import { MOST_LOOKS } from '../../schema/sealed.ts';
import { asFlags, CapOptions, Repeatable, TableOptions } from '../compare/called.ts';
import { parseProposal } from '../files/proposal.ts';
import { initTree } from '../init/init.ts';
import { addModelFlag, addPriceFlag } from '../init/models.ts';
import type { TreeOptions } from '../init/options.ts';
import { Allowance } from '../live/allowance.ts';
import { parsePrice } from '../live/prices.ts';
import { withListener } from '../print/output.ts';
import { Session } from '../session/session.ts';
import { submitWorkspace } from '../workspace/submit.ts';
import { readWorkspace } from '../workspace/workspace.ts';
import type { Owner, OwnerOptions } from './api.ts';
import { ConfirmInput, Desk, EvolveInput, RecordInput, VerifyInput } from './desk.ts';
import { checkoutVersion, proposeWorkspace } from './steps.ts';

const text = z.string().min(1);
const flag = z.boolean().optional();
const upTo = (most: number, least = 1) => z.int().min(least).max(most).optional();

const Options = z.strictObject({
  ...CapOptions.shape,
  tree: TreeName.optional(),
  url: text.optional(),
  runCommands: flag,
});

const Init = z
  .strictObject({
    ...TableOptions.shape,
    ...{ bench: text, sealed: text, harness: text, title: text, tapeFrom: text, model: Repeatable, price: Repeatable },
    ...{ solo: flag, public: flag, open: flag },
    runs: upTo(LIMITS.runs),
    sealedRuns: upTo(LIMITS.runs),
    looks: upTo(MOST_LOOKS),
    calls: upTo(LIMITS.calls),
    taskTokens: upTo(LIMITS.taskTokens),
    sandboxRuns: upTo(LIMITS.sandboxRuns, 0),
    maxFiles: upTo(LIMITS.harnessFiles),
    maxLines: upTo(LIMITS.mostPatchLines),
    margin: z.number().min(0.01).max(100),
    maxP: z.number().min(0.0001).max(1),
  })
  .partial()
  .refine((given) => !(given.public && (given.sealed || given.sealedRuns || given.looks)), {
    error: 'public seals no tasks, so leave out sealed, sealedRuns and looks',
  });

function treeOptionsOf({ model, price, margin, maxP, ...rest }: z.infer<typeof Init>): TreeOptions {
  return {
    ...rest,
    model: model === undefined ? undefined : asFlags('model', model, addModelFlag),
    price: price === undefined ? undefined : asFlags('price', price, addPriceFlag),
    margin: margin && Math.round(100 * margin),
    maxP: maxP && Math.round(10_000 * maxP),
  };
}

const Evolve = EvolveInput.extend({ mayChange: z.array(text).optional() });

export function ownerFor({ onNote = () => {}, ...given }: OwnerOptions): Owner {
  const options = parseShape(Options, given, "openOwner's options");
  const allowance = new Allowance(
    { ...options, price: asFlags('price', options.price, parsePrice) },
    "This Owner's cap does not cover the rest. What was paid for is kept. To go on, open another, with a higher maxTokens or maxUsd if need be.",
  );
  const session = new Session(options);
  const desk = new Desk(session, allowance, options);
  let made: string | undefined;

  const inTree = <T>(work: (tree: string) => Promise<T>): Promise<T> =>
    withListener(onNote, async () => work(await session.treeName(made)));
  const ref = (id: string): string => parseShape(text, id, 'The version');
  const read = <T>(shape: z.ZodType<T>, input: object | undefined): T => parseShape(shape, input ?? {}, 'The options');

  return {
    client: session.client,
    get spent() {
      return allowance.spent;
    },
    init: (tree, asked) =>
      withListener(onNote, async () => {
        if (options.tree && options.tree !== tree)
          throw new PetriError(
            'bad-input',
            `This Owner was opened for tree ${options.tree}. Open another for ${tree}.`,
          );
        const { view } = await initTree(session, tree, treeOptionsOf(read(Init, asked)));
        made = tree;
        return view;
      }),
    propose: (idea, dir) =>
      inTree(async (tree) => {
        const proposal = parseProposal({ ...idea, parent: idea.parent ?? 'head' }, 'The idea');
        return (await proposeWorkspace(session, tree, proposal, dir)).view;
      }),
    submit: (change) =>
      typeof change === 'string'
        ? withListener(onNote, async () => submitWorkspace(session, await readWorkspace(change)))
        : inTree(async (tree) => {
            const checked = parseShape(ProposedChange, { ...change, parent: change.parent ?? 'head' }, 'The change');
            return submitWorkspace(session, (await desk.workspaceOf(tree, checked)).workspace);
          }),
    record: (id, asked) => inTree((tree) => desk.record(tree, ref(id), read(RecordInput, asked))),
    verify: (id, asked) => inTree((tree) => desk.verify(tree, ref(id), read(VerifyInput, asked))),
    confirm: (id, asked) => inTree((tree) => desk.confirm(tree, ref(id), read(ConfirmInput, asked))),
    checkout: (id, dir, asked) =>
      inTree(async (tree) =>
        checkoutVersion(
          await session.audit(tree),
          ref(id),
          parseShape(text, dir, 'The folder'),
          read(z.strictObject({ standalone: flag }), asked),
        ),
      ),
    evolve: (asked) => inTree((tree) => desk.evolve(tree, read(Evolve, asked))),
    close: () => session.close(),
  };
}
