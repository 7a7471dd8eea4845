// FUZZ=20 runs twenty times as many cases.
import * as fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { benchOf, treeSettings } from '../../../client/owner.ts';
import { seal } from '../../../schema/envelope.ts';
import { isErrorCode } from '../../../schema/errors.ts';
import { objectId } from '../../../schema/objects.ts';
import { ROUTES } from '../../../worker/http/routes/index.ts';
import {
  ADMIN_TOKEN,
  addReplies,
  addTask,
  addTasks,
  BODIES,
  CONTRACT,
  indexFile,
  keyNamed,
  plant,
} from '../../kits/host.ts';
import * as calls from '../calls.ts';

import { mutate, mutation, oddText, splice, splices } from '../mutate.ts';
import { everyRun, reportOn } from '../reports.ts';

const runs = (count) => ({ numRuns: count * Number(process.env.FUZZ ?? 1), endOnFailure: true });
const AS_ADMIN = {
  authorization: `Bearer ${ADMIN_TOKEN}`,
  'content-type': 'application/json',
  accept: 'application/json, text/event-stream',
};

const PAGE_QUERY = z.object({ after: z.string(), from: z.string(), skip: z.string(), status: z.string() });
const OTHER_ROUTES = [
  ...calls.PAGES.map((path) => ({ method: 'get', path, query: PAGE_QUERY })),
  { method: 'post', path: '/mcp', name: 'mcp' },
];

const Problem = z.strictObject({
  type: z.literal('about:blank'),
  title: z.string().min(1),
  status: z.int(),
  code: z.string().refine(isErrorCode),
  detail: z.string().min(1),
});
const RpcRefusal = z.object({ jsonrpc: z.literal('2.0'), error: z.object({ code: z.int(), message: z.string() }) });

/** Any answer but a failure of the server. Every refusal must be one that its kind of client can read. */
async function expectHandled(answer) {
  const response = await answer;
  const { status, ok, headers } = response;
  const text = await response.text();
  const { pathname } = new URL(response.url);
  const type = headers.get('content-type');
  const shown = `${pathname.slice(0, 200)} gave ${status} as ${type}: ${text.slice(0, 500)}`;
  expect(status, shown).toBeLessThan(500);
  if (ok) return true;
  if (pathname.startsWith('/t/') || pathname === '/') {
    expect([type, text], shown).toEqual(['text/html; charset=utf-8', expect.stringMatching(/<h1.*<\/html>$/s)]);
  } else if (pathname === '/mcp' && type === 'application/json') {
    expect(RpcRefusal.safeParse(JSON.parse(text)).error, shown).toBeUndefined();
  } else {
    expect(type, shown).toBe('application/problem+json');
    expect(Problem.parse(JSON.parse(text)).status, shown).toBe(status);
  }
  return false;
}

/** What cannot be hashed or signed is sent as it is. */
async function orElse(make, fallback) {
  try {
    return await make();
  } catch {
    return fallback;
  }
}

/** Changes one object, then renames it in all that name it, so that the change gets as far as a real one would. */
async function withChangedObject(body, objects, index, change) {
  let now = { body, objects: objects.with(index, change(objects[index])) };
  const ids = objects.map(objectId);
  for (const _ of objects) {
    for (const [i, id] of ids.entries()) {
      ids[i] = await orElse(() => objectId(now.objects[i]), id);
      now = JSON.parse(JSON.stringify(now).replaceAll(id, ids[i]));
    }
  }
  return now;
}

export function fuzz(host) {
  let planted;
  let author;
  let known;
  let waiting;

  beforeAll(async () => {
    [planted, author] = await Promise.all([plant(host, { tasks: addTasks(2) }), keyNamed('author')]);
    waiting = await planted.propose(BODIES.notScored);
    const { root, settings } = planted;
    known = [root.id, root.report, root.evidence, root.harness, waiting.id, settings.bench, author.pub, '0'.repeat(64)];
  });

  /** A body that the route takes, where there is one to start from. */
  async function goodBody(name) {
    const { format, entry, exports, starter, test, fuel, prompt } = addTask(1);
    const harness = [CONTRACT, indexFile(BODIES.root)];
    const view = {
      taskId: 'a',
      prompt,
      entryFile: entry,
      exportedSymbols: exports,
      starterFiles: [],
      constraints: [],
      format,
    };
    const { budget, model, engine } = planted.settings;
    const idea = { ...calls.newIdea(), author: author.pub, parent: planted.root.id };
    const attempts = [{ run: 0, seed: '' }];
    const bodies = {
      prepareProposal: idea,
      submitProposal: { ...idea, sig: (await calls.childRequest(planted, author, idea)).envelope.sig },
      mcp: {
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name: 'show', arguments: { tree: planted.tree, id: 'root' } },
      },
      restoreObjects: { objects: addTasks(1) },
      restoreEntries: {
        head: { seq: 1, chain: known[0] },
        after: 0,
        lines: (await calls.logOf(host, planted.tree)).slice(0, 2),
      },
      runVerifier: { tree: planted.tree, id: 'root' },
      createTopic: {},
      sandboxCheck: { engine, harness },
      sandboxSolve: {
        engine,
        harness,
        task: view,
        model,
        budget,
        replies: addReplies({ runs: 1, tasks: 2, repeats: 1 }),
        attempts,
        fuelLeft: 1e9,
      },
      sandboxTest: [
        { engine, task: { format, entry, exports, starter, test, fuel }, solutions: [{ files: [], seed: '' }] },
      ],
    };
    return bodies[name] ?? calls.tapeRequest(planted, planted.owner);
  }

  test.each([...ROUTES, ...OTHER_ROUTES])('$method $path handles any path, query and body', async (route) => {
    const encoded = oddText.map((text) => encodeURIComponent(text.toWellFormed()));
    const odd = fc.oneof(encoded, fc.constantFrom('%', '%ff', '%00', '-1', '1e999', '1.5', '1', '2', 'true'));
    const mostly = (good) => fc.oneof({ arbitrary: good, weight: 3 }, odd);
    const names = Object.keys((route.query && z.toJSONSchema(route.query, { io: 'input' }).properties) ?? {});
    const request = fc.record({
      tree: mostly(fc.constant(planted.tree)),
      id: mostly(fc.constantFrom(...known)),
      query: fc.array(fc.tuple(fc.constantFrom('other', ...names), odd), { maxLength: 3 }),
      change: fc.oneof({ arbitrary: mutation, weight: 3 }, splices),
    });
    const good = route.method === 'post' && (await goodBody(route.name));
    const property = fc.asyncProperty(request, ({ tree, id, query, change }) => {
      const path = `${route.path.replace(':tree', tree).replace(':id', id).replace(':file{.+}', id)}?${query.map((pair) => pair.join('=')).join('&')}`;
      if (!good) return expectHandled(calls.get(host, path, AS_ADMIN)).then(() => {});
      const body = Array.isArray(change)
        ? splice(JSON.stringify(good), change)
        : JSON.stringify(mutate(good, change, known));
      return expectHandled(calls.post(host, path, body, AS_ADMIN)).then(() => {});
    });
    await fc.assert(property, runs(12));
  });

  let made = 0;
  const MESSAGES = {
    async TreeCreated() {
      const tasks = addTasks(2);
      const settings = treeSettings({ tree: `fuzzed-${++made}`, tasks }, planted.settings.keys.host);
      return [planted.owner, await calls.signed(planted.owner, settings, [benchOf(tasks), ...tasks])];
    },
    TapeRecorded: async () => [planted.owner, await calls.tapeRequest(planted, planted.owner)],
    NodeSubmitted: async () => [author, await calls.childRequest(planted, author)],
    VerificationSigned: async () => [
      author,
      await calls.signed(author, ...(await reportOn(host, planted.root, everyRun('fail')))),
    ],
    StatusChanged: async () => [author, await calls.withdrawal(planted, author, waiting.id)],
    KeysChanged: async () => [
      planted.owner,
      await calls.keysRequest(host, planted, planted.owner, { verifiers: [author.pub] }),
    ],
  };

  test.each(Object.keys(MESSAGES))(
    'a well-signed %s with a changed body or object is taken or refused',
    async (type) => {
      const outcomes = new Set();
      const property = fc.asyncProperty(fc.noBias(fc.nat()), mutation, async (target, change) => {
        const [signer, { envelope, objects: good }] = await MESSAGES[type]();
        const edit = (value) => mutate(value, change, known);
        const index = target % (good.length + 1);
        const { body, objects } =
          index === good.length
            ? { body: edit(envelope.body), objects: good }
            : await withChangedObject(envelope.body, good, index, edit);
        const request = { envelope: await orElse(() => seal(signer, body), { ...envelope, body }), objects };
        outcomes.add(await expectHandled(calls.post(host, `/v1/trees/${envelope.body.tree}/entries`, request)));
      });
      await fc.assert(property, runs(40));
      expect(outcomes, 'some changes must get all the way in').toEqual(new Set([true, false]));
      if (type === 'NodeSubmitted')
        for (const { id } of await host.client.versions(planted.tree)) await host.client.checked(planted.tree, id);
    },
  );

  test('after all that, every tree can be read, and the one that was written to passes its audit', async () => {
    for (const { tree } of await host.client.trees()) expect((await host.client.digest(tree)).text).toContain(tree);
    await calls.expectSound(host, planted.tree);
  });
}
