import type { Command } from 'commander';
import { initTree } from '../init/init.ts';
import { printMade } from '../init/make.ts';
import { type TreeOptions, treeOptions } from '../init/options.ts';
import { examples, withSession } from '../session/command.ts';
import { withJudgeOptions } from './bench-import.ts';

export function initCommand(program: Command): void {
  const command = program
    .command('init')
    .description('check a harness, then create a tree with it as the root')
    .argument('<tree>', "the tree's name: lowercase letters, digits and hyphens");
  withJudgeOptions(treeOptions(command))
    .addHelpText(
      'after',
      examples(
        'petri init my-tree --bench tasks --sealed sealed --harness harness --solo',
        'petri init my-prompt --bench questions.csv --harness prompt.md --model openai:qwen3 --solo',
        'petri init my-agents-md --bench mined --harness agent --model openai:gpt-5 --solo',
        'petri init my-agent --harness harness --calls 30 --price 2,10 --model cheap=openai:qwen3 --price cheap=0.1,0.4',
      ),
    )
    .action(
      withSession(async (session, tree: string, options: TreeOptions) =>
        printMade(session, await initTree(session, tree, options)),
      ),
    );
}
