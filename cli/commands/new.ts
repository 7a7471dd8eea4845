import type { Command } from 'commander';
import type { SourceFile } from '../../schema/fields.ts';
import { shellWord } from '../../tree/views/words.ts';
import { readFolder, readHarness, writeFolder } from '../files/folders.ts';
import { packagePath } from '../files/package.ts';
import { examples, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

/** From easy to hard, like the tasks that stay in the tree. */
const HELD_OUT = ['ordinal', 'brackets', 'word-wrap', 'merge-patch', 'glob'];

const FIRST_STEPS = [
  'petri bench check tasks',
  'petri init my-tree --bench tasks --harness harness --solo',
  'petri record root',
];

const README = `# A Petri project

| Folder | Holds |
|---|---|
| \`harness/\` | The code around the model. Every file but \`contract.ts\` is yours to change. |
| \`tasks/\` | The tasks that a tree scores. These are model-written examples: put your own in their place. |
| \`held-out/\` | Tasks that no tree sees, to show whether a gain carries over. |

Make a tree, and record the model's replies to its root. Recording needs \`ANTHROPIC_API_KEY\`.

\`\`\`sh
${FIRST_STEPS.join('\n')}
petri verify root --solo
\`\`\`

Read \`petri digest\`, then try an idea with \`petri propose\`. Once a version has won:

\`\`\`sh
petri evals head --bench held-out --against root --mode live
petri checkout head winner
\`\`\`
`;

/** For editors. A harness has the language's own library, and no other. */
const TSCONFIG = {
  compilerOptions: { strict: true, noEmit: true, target: 'es2024', module: 'preserve', lib: ['es2024'], types: [] },
  include: ['harness', 'petri-work'],
};

async function scaffold(session: Session, dir: string): Promise<void> {
  const tasks = (await readFolder(packagePath('bench/tasks'))).map(({ path, contents }) => ({
    path: `${HELD_OUT.some((name) => path.startsWith(`${name}/`)) ? 'held-out' : 'tasks'}/${path}`,
    contents,
  }));
  const files: SourceFile[] = [
    ...(await readHarness(packagePath('harness'))),
    ...tasks,
    { path: 'README.md', contents: README },
    { path: 'tsconfig.json', contents: `${JSON.stringify(TSCONFIG, undefined, 2)}\n` },
    { path: '.gitignore', contents: '.petri/\npetri-work/\n' },
  ];
  await writeFolder(dir, files);

  const heldOut = HELD_OUT.length;
  const count = tasks.filter(({ path }) => path.endsWith('/task.json')).length - heldOut;
  session.print({ dir, tasks: count, heldOut }, () =>
    [
      `Made ${dir}: a harness, ${count} example tasks and ${heldOut} held-out tasks. Next:`,
      `cd ${shellWord(dir)}`,
      ...FIRST_STEPS,
    ].join('\n  '),
  );
}

export function newCommand(program: Command): void {
  program
    .command('new')
    .description('make a project: a harness, example tasks and held-out tasks')
    .argument('<dir>', 'a new or empty folder')
    .addHelpText('after', examples('petri new my-project'))
    .action(withSession(scaffold));
}
