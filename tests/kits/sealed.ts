// Task folders for a sealed tree. Everything about a sealed task carries a marker that nothing public may hold.
import { taskFolder } from '../../bench/testing/task-files.ts';
import { indexFile, keyNamed, seedNamed } from './host.ts';

export const MARKER = 'zq7hush';

/** Sealed tasks are numbered from here. */
export const FIRST_SEALED = 100;

const mark = (n) => (n >= FIRST_SEALED ? MARKER : 'open');

export const taskId = (n) => `${mark(n)}-${n}`;
export const numbers = (count, from = 0) => Array.from({ length: count }, (_, i) => from + i);

/** A reply to task N, which asks for x + N. */
export const reply = (n, right) => `function add(x) { return x + ${right ? n : -1}; } // ${mark(n)}`;

export function taskFolders(dir, tasks) {
  const files = tasks.flatMap((n) =>
    taskFolder(
      taskId(n),
      { format: 'script', title: mark(n), exports: ['add'], signatures: ['add(x)'] },
      {
        'PROMPT.md': `Write add(x), which returns x + ${n}. ${mark(n)}\n`,
        'test.mjs': undefined,
        'solution.mjs': undefined,
        'test.js': `require('node:assert').strictEqual(add(1), ${n + 1}, '${mark(n)}');\n`,
      },
    ),
  );
  return Object.fromEntries(files.map(({ path, contents }) => [`${dir}/${path}`, contents]));
}

/** Gives each user the kit's key of that name. */
export async function giveKeys(cli, labels) {
  for (const label of labels) {
    const file = { protocol: 'petri/key/1', label, key: (await keyNamed(label)).pub, seed: seedNamed(label) };
    cli.write({ [`home-${label}/key.json`]: JSON.stringify(file) });
  }
}

/** Submits a child of the root whose `solve` has this body, and waits for its check. */
export async function proposeTo(client, tree, body, fields = {}) {
  const idea = { parent: 'root', area: 'loop', motif: 'an-idea', hypothesis: 'This passes more tasks.' };
  const excuses = { whyNotUntested: 'It is a test.', contradicts: 'It is a test.' };
  const proposal = { ...idea, ...excuses, ...fields, files: [indexFile(body)] };
  return client.checked(tree, (await client.propose(tree, await keyNamed('author'), proposal)).id);
}
