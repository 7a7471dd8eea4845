import type { Command } from 'commander';
import type { NewTree } from '../../client/owner.ts';
import { TreeName } from '../../schema/fields.ts';
import type { Signer } from '../../schema/keys.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import { parseShape } from '../../schema/parse.ts';
import { plural } from '../../schema/words.ts';
import { readBench, readHarness } from '../files/folders.ts';
import { packagePath } from '../files/package.ts';
import { chooseFormat } from '../init/format.ts';
import { begunFormat, makeTree } from '../init/make.ts';
import { chooseModels } from '../init/models.ts';
import { budgetOf, policyOf, type TreeOptions, treeOptions } from '../init/options.ts';
import { readSealed, seal } from '../init/sealed.ts';
import { copyTape, modelOf } from '../live/copy-tape.ts';
import { note } from '../print/output.ts';
import { examples, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

async function init(session: Session, tree: string, options: TreeOptions): Promise<void> {
  const { title, runs, solo, tapeFrom } = options;
  parseShape(TreeName, tree, "The tree's name");
  const source = tapeFrom === undefined ? undefined : await session.audit(tapeFrom);
  const models = chooseModels(options, source?.state.settings);
  if (source) modelOf(source, models.model);
  const tasks = (await readBench(options.bench ?? packagePath('bench/tasks'))).map(({ task }) => task);
  const toSeal = await readSealed(options, tasks);
  const given = options.harness === undefined ? undefined : await readHarness(options.harness);

  const host = await session.client.host();
  const begun = await begunFormat(session, tree);
  const format = chooseFormat(tree, { asked: options.format, begun, hosted: host.formats });
  const sealing = toSeal && (await seal(session, toSeal, tree, { host: host.key }, solo));
  const plan: NewTree = {
    tree,
    format: format.number,
    title,
    tasks,
    ...models,
    runs,
    solo,
    sealed: sealing?.upload,
    keys: sealing?.keys,
    budget: budgetOf(options),
    policy: policyOf(options),
  };
  async function beforeRoot(settings: TreeCreated, owner: Signer): Promise<void> {
    if (source)
      note(`Kept ${plural(await copyTape(source, owner, settings), 'reply', 'replies')} from ${source.name}.`);
  }
  await makeTree(session, { plan, host, format, given, sealing, beforeRoot });
}

export function initCommand(program: Command): void {
  const command = program
    .command('init')
    .description('check a harness, then create a tree with it as the root')
    .argument('<tree>', "the tree's name: lowercase letters, digits and hyphens");
  treeOptions(command)
    .addHelpText(
      'after',
      examples(
        'petri init my-tree --bench tasks --sealed sealed --harness harness --solo',
        'petri init my-agent --harness harness --calls 30 --price 3,15 --model cheap=openai:qwen3 --price cheap=0.1,0.4',
      ),
    )
    .action(withSession(init));
}
