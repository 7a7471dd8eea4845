// A small tree that is quick to evaluate, and the ways to act on it through the real API.
import { readFileSync } from 'node:fs';
import { packagePath } from '../../cli/files/package.ts';
import { startRuntime } from '../../cli/local/runtime.ts';
import { PetriClient } from '../../client/client.ts';
import { createTree, postReplies, submitRoot } from '../../client/owner.ts';
import { workerSandbox } from '../../client/sandbox.ts';
import { sha256Hex } from '../../schema/bytes.ts';
import { signerFromSeed } from '../../schema/keys.ts';
import { requestId } from '../../schema/slots.ts';
import { DEFAULT_MAX_TOKENS } from '../../schema/tape.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { rerun, signReport } from '../../verifier/verify.ts';

export const ADMIN_TOKEN = 'admin-token-for-tests';
export const OPEN_SETTINGS = { PETRI_OWNERS: '*', PETRI_ADMIN_TOKEN: ADMIN_TOKEN };

/** The same name always gives the same key. */
export const seedNamed = (name) => sha256Hex(`test key ${name}`);
export const keyNamed = (name) => signerFromSeed(seedNamed(name));

/** Any running server, as the helpers below take it. */
export function hostAt(url, readToken) {
  const admin = new PetriClient({ url, token: ADMIN_TOKEN });
  return { url, client: new PetriClient({ url, token: readToken }), admin, sandbox: workerSandbox(admin.connection) };
}

/** The built worker in real workerd. Pass `folder` to keep its state. Call `stop()` when done. */
export async function startHost(settings = {}, options = {}) {
  const logs = [];
  const runtime = await startRuntime({
    settings: { ...OPEN_SETTINGS, ...settings },
    onLog: (line) => logs.push(line),
    ...options,
  });
  return { ...runtime, ...hostAt(runtime.url, settings.PETRI_READ_TOKEN), logs };
}

/** Task N asks for a function that adds N. */
export function addTask(n) {
  return {
    protocol: 'petri/task/1',
    id: `add-${n}`,
    title: `Add ${n}`,
    prompt: `Write add(x), which returns x + ${n}.`,
    format: 'script',
    entry: 'solution.js',
    exports: [{ name: 'add', signature: 'add(x)' }],
    constraints: [],
    starter: [],
    test: `require('node:assert').strictEqual(add(1), ${n + 1});`,
    fuel: 1e7,
  };
}

export const addTasks = (count) => Array.from({ length: count }, (_, n) => addTask(n));

/** An index.ts whose `solve` has this body. `ask()` gives a reply to the task's prompt, and `done(code)` a solution. */
export function indexFile(body) {
  const contents = `import type { HarnessContext, Solution, TaskView } from './contract.js';

export async function solve(task: TaskView, ctx: HarnessContext): Promise<Solution> {
  const ask = async (content = task.prompt) => (await ctx.model.complete({ messages: [{ role: 'user', content }] })).text;
  const done = (contents: string): Solution => ({ files: [{ path: task.entryFile, contents }] });
  ${body}
}
`;
  return { path: 'harness/index.ts', contents };
}

export const CONTRACT = {
  path: 'harness/contract.ts',
  contents: readFileSync(packagePath('harness/contract.ts'), 'utf8'),
};

export const BODIES = {
  root: 'return done(await ask());',
  /** The second reply is always right, so this wins. */
  win: 'await ask();\n  return done(await ask());',
  tie: '// Only a comment changes.\n  return done(await ask());',
  notScored: "return done(await ask('Please: ' + task.prompt));",
  typeError: 'return done(1);',
};

export const requestFor = (model, content) =>
  requestId(model, { messages: [{ role: 'user', content }], maxTokens: DEFAULT_MAX_TOKENS });

/** `text(n, run, repeat)` is the reply to task N. By default only task 0's first reply is right, and every second reply is. */
export function addReplies({ tasks = 6, runs = 3, repeats = 2, model = 'sample', prefix = '', text } = {}) {
  const reply = text ?? ((n, _run, repeat) => `function add(x) { return x + ${n === 0 || repeat > 0 ? n : 0}; }`);
  const upTo = (count) => [...Array(count).keys()];
  return upTo(tasks).flatMap((n) =>
    upTo(runs).flatMap((run) =>
      upTo(repeats).map((repeat) => ({
        request: requestFor(model, prefix + addTask(n).prompt),
        run,
        repeat,
        text: reply(n, run, repeat),
        stopReason: 'end_turn',
        inputTokens: 10,
        outputTokens: 10,
      })),
    ),
  );
}

let planted = 0;

/** Creates a tree of six tasks and three runs, with a tape and a checked root. `options` are those of `createTree`. */
export async function plant({ client, sandbox }, { replies, root = BODIES.root, owner: given, ...options } = {}) {
  const owner = given ?? (await keyNamed('owner'));
  const settings = await createTree(client, owner, {
    tree: `tree-${++planted}`,
    tasks: addTasks(6),
    runs: 3,
    model: 'sample',
    ...options,
    // A winner gains five tasks, which is one too few at the default.
    policy: { ...((options.format ?? 3) > 2 && { maxPBp: 1000 }), ...options.policy },
  });
  const { tree, model, runs } = settings;
  await postReplies(
    client,
    owner,
    settings,
    replies ?? addReplies({ tasks: options.tasks?.length, runs, model }),
    'sample',
  );
  const rootVersion = await client.checked(
    tree,
    await submitRoot(client, owner, settings, [CONTRACT, indexFile(root)]),
  );

  /** Submits a child of the root whose `solve` has this body, and waits for its check. */
  async function propose(body, { by = 'author', ...fields } = {}) {
    const idea = {
      parent: 'root',
      area: 'loop',
      motif: 'an-idea',
      hypothesis: 'This change passes more tasks.',
      files: [indexFile(body)],
    };
    const { id } = await client.propose(tree, await keyNamed(by), { ...idea, ...fields });
    return client.checked(tree, id);
  }

  /** Re-runs a version, signs with each named key, and gives the version. */
  async function verify(ref, names = ['first', 'second']) {
    const audited = await AuditedTree.open(client, tree);
    const run = await rerun(audited, sandbox, await audited.resolve(ref));
    for (const name of names) await signReport(audited, await keyNamed(name), run);
    return client.version(tree, run.version.id);
  }

  return { tree, settings, owner, root: rootVersion, propose, verify };
}
