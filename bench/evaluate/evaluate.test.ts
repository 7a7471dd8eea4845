import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { harnessOf } from '../../sandbox/testing/jobs.ts';
import { FILTERED } from '../../schema/derived.ts';
import { formatOf } from '../../schema/formats.ts';
import { pack } from '../../schema/objects.ts';
import { defaultPolicy } from '../../schema/settings.ts';
import { BY_SIGNS } from '../../tree/testing/memory-tree.ts';
import { checkEntry } from '../../verifier/check-entry.ts';
import { evaluate, screen } from './evaluate.ts';
import { scripted, TASK } from './testing/scripted.ts';

describe.each([1, 2, 3])('on engine %i', (engine) => {
  /** Gives how the evaluation ends, once all that a host would store has been packed. */
  async function stored(body) {
    const objects = [];
    const evaluator = scripted(undefined, { engine });
    const take = async ({ run }) => {
      const { summary, trace } = await run();
      objects.push(trace);
      return summary;
    };
    const evaluation = await evaluate(evaluator, { candidate: { harness: harnessOf(body) }, take }, [TASK]);
    objects.push(...checkEntry({ tree: 't', node: '0'.repeat(64), tapes: 0 }, evaluation, [], BY_SIGNS).objects);
    const format = formatOf({ tree: 't', format: engine });
    for (const object of objects) if (object) format.Object.parse(JSON.parse(pack(object).body));
    return evaluation.end;
  }

  test('a harness that logs a lone surrogate as raw JSON is scored', async () => {
    expect(await stored(`ctx.log.event('k', JSON.rawJSON('"\\ud800"')); return { files: [] };`)).toBe('scored');
  });

  test('nothing that a harness or its solution emits makes a check throw', async () => {
    const unit = fc.constantFrom(
      '\ud800',
      '\udc00',
      '😀',
      '\0',
      '\u001b',
      '\u2028',
      '\ufeff',
      '"',
      '\\',
      '\n',
      'é',
      '/',
      'a',
    );
    const text = fc
      .tuple(fc.array(unit, { maxLength: 4 }), fc.constantFrom(1, 1, 67, 2049, 20_000))
      .map(([units, times]) => `${JSON.stringify(units.join(''))}.repeat(${times})`);
    const value = fc.tuple(
      text,
      fc.constantFrom(
        '$',
        "JSON.rawJSON('\"' + $ + '\"')",
        '({ toJSON: () => $ })',
        '({ [$]: [$] })',
        'new Error($)',
        'Symbol($)',
        'Object.assign(new Error(), { name: $, stack: $ })',
      ),
    );
    const code = (source) => `[{ path: task.entryFile, contents: ${JSON.stringify(source)} }]`;
    const step = value
      .map(([t, form]) => form.replaceAll('$', () => t))
      .chain((v) =>
        fc.constantFrom(
          `ctx.log.event(${v}, ${v})`,
          `ctx.log.event('k', ${v})`,
          `console.log(${v})`,
          `await ctx.model.complete({ messages: [{ role: 'user', content: ${v} }], system: ${v}, label: ${v} })`,
          `await ctx.model.chat({ label: ${v}, tools: [{ name: 'a', description: ${v}, inputSchema: { type: 'object', a: ${v} } }] }).send(${v})`,
          `await ctx.sandbox.run({ files: ${code(`console.log(${v}); throw ${v}`)}, test: ${v} })`,
          `ctx.workspace.write('a', ${v}); ctx.workspace.write(${v}, '')`,
          `return { files: [{ path: ${v}, contents: '' }] }`,
          `return { files: [{ path: task.entryFile, contents: ${v} }], notes: ${v} }`,
          `return { files: ${code(`function f() { console.log(${v}); return ${v}; }`)} }`,
          `return { files: ${code(`function f() { throw ${v}; }`)} }`,
          `return Promise.reject(${v})`,
        ),
      );
    const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 4 }), async (steps) => {
      expect(await stored(`${steps.map((one) => `try { ${one} } catch {}`).join('\n')} return { files: [] };`)).toBe(
        'scored',
      );
    });
    await fc.assert(property, { numRuns: 60 });
  });
});

describe('a harness with subfolders, text and JSON', () => {
  const top = "import system from './prompts/system.md'; import { limit } from './lib/limits.js';";
  const files = (changed = {}) =>
    Object.entries({
      'prompts/system.md': 'Be "brief", `or` \\ not.\n',
      'lib/limits.ts': "import settings from '../settings.json'; export const limit: number = settings.max_turns;",
      'settings.json': '{"max_turns": 7, "__proto__": null}',
      ...changed,
    }).map(([path, contents]) => ({ path: `harness/${path}`, contents }));
  const body = "await ctx.model.chat({ system, maxTokens: limit }).send('a'); return { files: [] };";
  const harness = (changed) => [...harnessOf(body, top), ...files(changed)];

  test('is typechecked and runs on engine 2', async () => {
    const model = scripted();
    expect(await evaluate(model, { candidate: { harness: harness() }, screens: true }, [TASK])).toMatchObject({
      end: 'scored',
    });
    expect(model.asked[0].call).toMatchObject({ system: 'Be "brief", `or` \\ not.\n', maxTokens: 7 });
  });

  test('is out of bounds on engine 1', async () => {
    expect(await screen(scripted(undefined, { engine: 1 }), { harness: harness() })).toMatchObject({
      blocked: 'patch-out-of-bounds',
    });
  });

  test.each([
    [{ 'settings.json': '{"max_turns": "7"}' }, 'typecheck-failed', "'string' is not assignable"],
    [
      { 'settings.json': '{"max_turns": 7,}' },
      'typecheck-failed',
      'harness/settings.json: error: It is not valid JSON',
    ],
    [{ 'lib/limits.ts': "export { limit } from '../../limits.js';" }, 'sandbox-violation', 'only its own files'],
    [
      { 'lib/limits.ts': "export { limit } from './index.js';" },
      'sandbox-violation',
      'There is no harness/lib/index.ts',
    ],
    [
      { 'lib/limits.ts': "export { max_turns as limit } from '../settings.json';" },
      'sandbox-violation',
      'only a default export',
    ],
    [{ 'globals.d.ts': '' }, 'patch-out-of-bounds', 'harness/globals.d.ts is not'],
    [{ 'lib/run.py': '' }, 'patch-out-of-bounds', 'harness/lib/run.py is not'],
    [{ 'Lib/limits.ts': '' }, 'patch-out-of-bounds', 'one file on some disks'],
  ])('with %j is blocked', async (changed, blocked, why) => {
    expect(await screen(scripted(), { harness: harness(changed) })).toEqual({
      blocked,
      evidence: expect.stringContaining(why),
    });
  });
});

test("a patch is measured against the tree's own limits", async () => {
  const parent = harnessOf('return { files: [] };');
  const harness = [
    ...parent,
    ...['a', 'b', 'c'].map((name) => ({ path: `harness/${name}.ts`, contents: '// line\n'.repeat(50) })),
  ];
  const faultWith = (limits) =>
    screen(scripted(undefined, { policy: { ...defaultPolicy(1, 1), ...limits } }), { harness, parent });
  expect(await faultWith({})).toMatchObject({ evidence: 'It changes 3 files, and the limit is 2.' });
  expect(await faultWith({ patchFiles: 3, patchLines: 149 })).toMatchObject({
    evidence: expect.stringContaining('149 lines'),
  });
  expect(await faultWith({ patchFiles: 3, patchLines: 150 })).toBeUndefined();
});

test('calls that the provider refused as too long are counted, and the version is scored', async () => {
  const model = scripted((_, { run }) => (run > 0 ? { tooLong: 'Too long.' } : {}), { runs: 3 });
  const harness = harnessOf("await ctx.model.chat().send('a'); return { files: [] };");
  expect(await evaluate(model, { candidate: { harness } }, [TASK])).toMatchObject({ end: 'scored', refusedCalls: 2 });
});

test("a content filter's refusals are counted from engine 3 on, and a model's own are not", async () => {
  const answer = (_, { run }) => ({ stopReason: 'refusal', text: run > 0 ? `${FILTERED} Flagged.` : 'No.' });
  const candidate = { harness: harnessOf("await ctx.model.chat().send('a'); return { files: [] };") };
  const counted = async (engine) =>
    (await evaluate(scripted(answer, { runs: 3, engine }), { candidate }, [TASK])).refusedCalls;
  expect([await counted(2), await counted(3)]).toEqual([undefined, 2]);
});
