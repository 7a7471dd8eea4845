// Task folders for a sealed tree. Everything about a sealed task carries a marker that nothing public may hold.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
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

/** What every route, page and reading tool of a server says of these versions of a tree, and of one public task. */
export async function servedTexts(url, tree, ids, task) {
  const get = async (path) => {
    const response = await fetch(url + path);
    expect(response.status, path).toBe(200);
    return response.text();
  };
  const mcp = async (method, params) => {
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
    return (await fetch(`${url}/mcp`, { method: 'POST', headers, body })).json();
  };
  const { paths } = JSON.parse(await get('/openapi.json'));
  const reads = Object.keys(paths).filter((path) => paths[path].get && !/admin|objects|\{file\}/.test(path));
  const pages = ['/', '/t/{tree}', '/t/{tree}/versions', '/t/{tree}/v/{id}', '/t/{tree}/compare/{a}/{b}'];
  const tools = (await mcp('tools/list')).result.tools.filter(({ annotations }) => annotations?.readOnlyHint);
  const texts = [await get(`/t/${tree}/v/root/trace?task=${task}`)];
  for (const id of ids) {
    const fields = { tree, id, task, a: 'root', b: id };
    for (const path of [...reads, ...pages])
      texts.push(await get(path.replace(/\{(\w+)\}/g, (_, name) => fields[name])));
    expect((await fetch(`${url}/t/${tree}/v/${id}/trace?task=${MARKER}-${FIRST_SEALED}`)).status).toBe(404);
    for (const { name, inputSchema } of tools) {
      const given = Object.entries(fields).filter(([field]) => inputSchema.properties?.[field]);
      texts.push(JSON.stringify(await mcp('tools/call', { name, arguments: Object.fromEntries(given) })));
    }
  }
  return texts;
}

/** The bytes of every file under a folder, as text. To read a lock's file would release it. */
export const filesUnder = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !/lock|-shm$/.test(entry.name))
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'));
