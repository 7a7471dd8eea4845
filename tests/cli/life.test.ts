// Merges and successors, over the CLI. Each test of a group goes on from the one before.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { PetriClient } from '../../client/client.ts';
import { postReplies } from '../../client/owner.ts';
import { startMessagesApi } from '../../model/testing/messages-api.ts';
import { PetriError } from '../../schema/errors.ts';
import { NEWEST_FORMAT } from '../../schema/formats.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { scratchCli } from '../kits/cli.ts';
import { addReplies, BODIES, indexFile, keyNamed, plant, seedNamed } from '../kits/host.ts';
import { API_KEY, MODEL, wanted } from '../kits/live.ts';
import { FIRST_SEALED, MARKER, numbers, proposeTo, reply, taskFolders } from '../kits/sealed.ts';
import { sharedHost } from '../kits/shared-host.ts';

const host = await sharedHost();
const { client, url } = host;
const answer = ({ prompt }) => reply(wanted(prompt), prompt.startsWith('Please'));
const api = await startMessagesApi(answer);
afterAll(() => api.stop());
const cli = scratchCli({ PETRI_URL: url, ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: API_KEY });
// A tree is checked against its owner's others, and this host has those of other test files.
const file = { protocol: 'petri/key/1', label: 'me', key: (await keyNamed('heir')).pub, seed: seedNamed('heir') };
cli.write({ 'home-me/key.json': JSON.stringify(file) });
const me = await keyNamed('heir');
const page = async (path) => (await fetch(url + path)).text();
const refusal = async (args, options) => JSON.parse((await cli.run([...args, '--json'], options)).stdout).error.message;

describe('a merge', async () => {
  // The second reply is always right, and each line asks for it on other tasks.
  const body = (low, high) =>
    `if (/[${low}]$/.test(task.taskId)) await ask();\n\n  if (/[${high}]$/.test(task.taskId)) await ask();\n  return done(await ask());`;
  const policy = { marginBp: 1000, maxPBp: 10_000, patchLines: 2 };
  const { tree, propose, verify } = await plant(host, { tree: 'merging', runs: 1, root: body('x', 'y'), policy });
  const args = ['--tree', tree];
  const hypothesis = ['--hypothesis', 'Both together pass more tasks.', ...args];

  test('joins two wins that the frontier names, and wins over the better of them', async () => {
    for (const code of [body('12', 'y'), body('x', '345')]) await propose(code);
    expect(await cli.json(['frontier', ...args])).toMatchObject({
      versions: [{ number: 'n002' }, { number: 'n001' }, { number: 'n000' }],
      merges: [{ parent: { number: 'n002' }, merges: { number: 'n001' }, either: 6 }],
    });
    expect((await cli.ok(['diff', 'n001', 'n002', ...args])).stdout).toMatch(/^-.*\[12\].*^\+.*\[345\]/ms);
    expect(await page(`/v1/trees/${tree}/versions/n002/diff?from=n001`)).toBe(await client.diff(tree, 'n002', 'n001'));

    expect((await cli.json(['merge', 'n001', 'n002', '--dir', 'both', ...hypothesis])).conflicts).toEqual([]);
    expect(await cli.json(['check', 'both'])).toMatchObject({ code: 'WIN', baselineNumber: 'n002' });
    await cli.ok(['submit', 'both']);
    expect(await verify('n003')).toMatchObject({ code: 'WIN', scoreBp: 10_000, mergesNumber: 'n002', gained: 2 });
    expect((await cli.ok(['tree', ...args])).stdout).toContain('(merges n002)');
    expect(await page(`/t/${tree}`)).toMatch(/class="edge merge".*merges n002.*id="frontier-n003"/s);
  });

  test('leaves a conflict to its author, who may settle it over HTTP', async () => {
    await propose(body('4', 'y'));
    const { conflicts } = await cli.json(['merge', 'n001', 'n004', '--dir', 'clash', ...hypothesis]);
    expect(readFileSync(join(cli.dir, conflicts[0]), 'utf8')).toMatch(/<<<<<<< n001\n.*\[12\].*\n=======\n.*\[4\]/);
    for (const command of ['check', 'submit']) expect(await refusal([command, 'clash'])).toContain('still marked');

    const { parent, merges } = await client.merge(tree, { parent: 'n001', merges: 'n004' });
    const idea = { area: 'loop', motif: 'both', hypothesis: 'Both together pass more tasks.', author: me.pub };
    const prepared = await client.prepare(tree, {
      ...idea,
      parent,
      merges: 'n004',
      files: [indexFile(body('124', 'y'))],
    });
    await client.submit(tree, { ...prepared.body, sig: await me.sign(prepared.sign) });
    expect(await client.checked(tree, prepared.id)).toMatchObject({ merges, scoreBp: 6667 });
    expect(await refusal(['merge', 'root', 'n001', ...hypothesis])).toContain('n001 descends from n000');
    expect(await cli.json(['fsck', '--rerun', ...args])).toMatchObject({ ok: true, checksRerun: 6 });
  });
});

describe("a format 1 tree's successor", async () => {
  const recorder = await keyNamed('recorder');
  const keys = { recorders: [recorder.pub] };
  const old = await plant(host, { tree: 'first-format', format: 1, runs: 1, owner: me, keys });
  const args = ['--tree', old.tree];

  test('starts from its head, with its keys, its seeds, its replies and what it learned', async () => {
    await postReplies(client, recorder, old.settings, addReplies({ runs: 1, prefix: 'Also: ' }), 'imported');
    // Which tasks pass depends on the seed.
    const win = await old.propose(
      `if (ctx.rng() < 0.5 || /[1-5]$/.test(task.taskId)) await ask();\n  if (ctx.rng() < 0.5) await ask('Also: ' + task.prompt);\n  return done(await ask());`,
      { area: 'recovery' },
    );
    await old.verify(win.id);
    expect(await refusal(['succeed', 'taken', ...args], { as: 'stranger' })).toContain('Only the owner');
    const log = await Array.fromAsync(client.log(old.tree));
    await cli.ok(['succeed', 'second-format', ...args]);

    const [before, after] = await Promise.all([client.tree(old.tree), client.tree('second-format')]);
    expect(await Array.fromAsync(client.log(old.tree))).toEqual(log);
    expect(before.successor).toEqual({ tree: 'second-format', genesis: after.genesis });
    expect(after).toMatchObject({
      format: NEWEST_FORMAT,
      keys,
      predecessor: { head: win.id },
      recordings: before.recordings,
    });
    expect(after.root).toMatchObject({ scoreBp: 10_000, tokensPerTask: win.tokensPerTask });
    expect((await client.digest(after.tree)).text).toMatch(/recovery .*OPEN \(earlier trees: won 1 of 1\)/);
  });

  test('is linked both ways, is its only one, and can be succeeded with another model', async () => {
    expect(await refusal(['succeed', 'rival', ...args])).toContain('already has its successor, second-format');
    const third = await cli.json(['succeed', 'third-format', '--tree', 'second-format', '--model', MODEL]);
    expect(third).toMatchObject({ code: 'NOT_SCORED', predecessor: { seed: old.tree } });
    expect((await client.tree('third-format')).recordings).toEqual([]);
    const holds = (tree) => ({ tree, checked: true, problems: [] });
    expect((await cli.json(['fsck', ...args])).links).toMatchObject([holds('second-format')]);
    expect((await cli.json(['fsck', '--tree', 'second-format'])).links).toMatchObject(
      [old.tree, 'third-format'].map(holds),
    );
    expect(await page('/t/second-format')).toMatch(/id="line">.*"\/t\/first-format".*"\/t\/third-format"/s);
  });
});

describe("a sealed tree's successor", () => {
  const SEALED = 7;
  cli.write({
    ...taskFolders('tasks', numbers(2)),
    ...taskFolders('sealed', numbers(SEALED, FIRST_SEALED)),
    ...taskFolders('more', numbers(SEALED + 1, FIRST_SEALED)),
    ...taskFolders('new', numbers(SEALED, 2 * FIRST_SEALED)),
    'harness/index.ts': indexFile(BODIES.root).contents,
  });
  /** Gives the verdict on a version that asks nicely, and the replies that its look had to buy. */
  async function look(tree) {
    await cli.ok(['record', 'root', '--tree', tree]);
    const { number } = await proposeTo(client, tree, BODIES.notScored);
    await cli.ok(['record', number, '--tree', tree]);
    api.reset(answer);
    return [(await cli.json(['confirm', number, '--solo', '--tree', tree])).code, api.billed.length];
  }

  test('keeps the sealed tasks with the looks that are left, and their replies sealed', async () => {
    const sealed = ['--sealed', 'sealed', '--sealed-runs', '1', '--looks', '3', '--runs', '1', '--solo'];
    await cli.ok(['init', 'kept-1', '--bench', 'tasks', '--harness', 'harness', '--model', MODEL, ...sealed]);
    expect(await look('kept-1')).toEqual(['CONFIRMED', 2 * SEALED]);
    expect(await refusal(['succeed', 'kept-2', '--bench', 'more'])).toContain('are sealed in kept-1');
    const { looksLeft } = await client.tree('kept-1');
    // The connection is lost just after the new tree is made, and the same command then finishes the work.
    const lost = vi.spyOn(PetriClient.prototype, 'append').mockRejectedValueOnce(new PetriError('network', 'Lost.'));
    expect(await refusal(['succeed', 'kept-2', '--harness', 'harness'])).toBe('Lost.');
    lost.mockRestore();
    expect((await cli.json(['succeed', 'kept-2', '--harness', 'harness'])).looksLeft).toBe(looksLeft);
    expect((await client.tree('kept-1')).looksLeft).toBe(0);
    expect(await refusal(['reveal', '--tree', 'kept-1'])).toContain('sealed in kept-2 too');
    expect(await look('kept-2')).toEqual(['CONFIRMED', 0]);
    expect(await refusal(['reveal', '--close', '--tree', 'kept-1'])).toContain('decide the verdicts of kept-2');
  });

  test('seals the replies afresh for a set that grew, and never seals a task that was public', async () => {
    expect(await refusal(['succeed', 'kept-3', '--bench', 'new', '--sealed', 'tasks'])).toContain('never public');
    const { looksLeft } = await client.tree('kept-2');
    expect(await cli.json(['succeed', 'kept-3', '--sealed', 'more', '--harness', 'harness'])).toMatchObject({
      looksLeft,
    });
    expect(await look('kept-3')).toEqual(['CONFIRMED', 2]);
    await cli.ok(['export', 'kept-3.jsonl']);
    expect(readFileSync(join(cli.dir, 'kept-3.jsonl'), 'utf8')).not.toContain(MARKER);
  });

  test('with a new set takes no sealed reply, and lets the old key be revealed', async () => {
    await cli.ok(['succeed', 'kept-4', '--sealed', 'new']);
    expect((await AuditedTree.open(client, 'kept-4')).state.sealed.tapes).toEqual([]);
    expect(await refusal(['succeed', 'kept-5', '--sealed', 'sealed'])).toContain('can be read in kept-3');
    await cli.ok(['reveal', '--tree', 'kept-3']);
    expect(await cli.json(['fsck', '--tree', 'kept-2'])).toMatchObject({
      ok: true,
      links: [{ checked: true }, { checked: true }],
    });
  });
});
