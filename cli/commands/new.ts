import type { Command } from 'commander';
import { NEWEST_ENGINE } from '../../sandbox/engines.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { DEFAULT_MODEL } from '../../schema/settings.ts';
import { shellWord } from '../../schema/words.ts';
import { readFolder, readTextFile, writeFolder } from '../files/folders.ts';
import { packagePath } from '../files/package.ts';
import { examples, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { baselineHarness, referenceAgent } from '../workspace/contract.ts';

/** From easy to hard, like the tasks that stay in the tree. */
const HELD_OUT = ['ordinal', 'brackets', 'word-wrap', 'merge-patch', 'glob'];

/** An agent's loop is longer than the default budget allows, and each of its turns pays for those before. */
const AGENT_BUDGET = '--calls 30 --task-tokens 500000';

const firstSteps = (agent: boolean): string[] => [
  'petri bench check tasks',
  'petri bench split tasks --out public --sealed sealed',
  `petri init my-tree --bench public --sealed sealed --harness harness --model ${DEFAULT_MODEL} --solo${agent ? ` ${AGENT_BUDGET}` : ''}`,
  'petri record root',
];

const readme = (steps: string[]): string => `# A Petri project

| Folder | Holds |
|---|---|
| \`harness/\` | The code around the model. Every file but \`contract.ts\` is yours to change. |
| \`tasks/\` | The tasks to split into \`public/\` and \`sealed/\`. These are model-written examples: put your own in their place. |
| \`held-out/\` | Tasks that no tree sees, to show whether a gain carries over. |

The sealed tasks decide the verdicts, so keep \`tasks/\` and \`sealed/\` from whoever proposes changes, agents included.
Git ignores both, and \`held-out/\`, so back them up in another way.

Make a tree, and record the model's replies to its root. Recording needs \`ANTHROPIC_API_KEY\`. A tree keeps its
model for good. For another server, write \`--model openai:ID\`, and set \`OPENAI_BASE_URL\` and \`OPENAI_API_KEY\`.

\`\`\`sh
${steps.join('\n')}
petri verify root --solo
\`\`\`

Read \`petri digest\`, then try an idea with \`petri propose\`. If it gains on the public tasks, \`petri confirm ID --solo\`
tries it on the sealed ones. Once a version has been confirmed:

\`\`\`sh
petri evals head --bench held-out --against root --mode live
petri checkout head winner
\`\`\`
`;

/** Any of the tasks may be sealed later, and a commit cannot be taken back. So only `public/` is for git. */
const GITIGNORE = '.petri/\npetri-work/\n/tasks/\n/sealed/\n/held-out/\n';

const TEXT_TYPES = 'text-imports.d.ts';

/** For editors. A harness has the language's own library, and no other. */
const TSCONFIG = {
  compilerOptions: { strict: true, noEmit: true, target: 'es2024', module: 'preserve', lib: ['es2024'], types: [] },
  include: ['harness', 'petri-work', TEXT_TYPES],
};

async function scaffold(session: Session, dir: string, { agent = false }: { agent?: boolean }): Promise<void> {
  const steps = firstSteps(agent);
  const tasks = (await readFolder(packagePath('bench/tasks'))).map(({ path, contents }) => ({
    path: `${HELD_OUT.some((name) => path.startsWith(`${name}/`)) ? 'held-out' : 'tasks'}/${path}`,
    contents,
  }));
  const files: SourceFile[] = [
    ...(agent ? await referenceAgent() : await baselineHarness(NEWEST_ENGINE)),
    ...tasks,
    { path: 'README.md', contents: readme(steps) },
    { path: 'tsconfig.json', contents: `${JSON.stringify(TSCONFIG, undefined, 2)}\n` },
    { path: TEXT_TYPES, contents: await readTextFile(packagePath(`examples/${TEXT_TYPES}`)) },
    { path: '.gitignore', contents: GITIGNORE },
  ];
  await writeFolder(dir, files);

  const heldOut = HELD_OUT.length;
  const count = tasks.filter(({ path }) => path.endsWith('/task.json')).length - heldOut;
  session.print({ dir, tasks: count, heldOut }, () =>
    [
      `Made ${dir}: ${agent ? 'an agent' : 'a harness'}, ${count} example tasks and ${heldOut} held-out tasks. Next:`,
      `cd ${shellWord(dir)}`,
      ...steps,
    ].join('\n  '),
  );
}

export function newCommand(program: Command): void {
  program
    .command('new')
    .description('make a project: a harness, example tasks and held-out tasks')
    .argument('<dir>', 'a new or empty folder')
    .option('--agent', 'start from the reference agent, which works in a loop with tools')
    .addHelpText('after', examples('petri new my-project', 'petri new my-agent --agent'))
    .action(withSession(scaffold));
}
