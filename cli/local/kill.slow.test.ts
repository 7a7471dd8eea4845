import { expect, test, vi } from 'vitest';
import { seal } from '../../schema/envelope.ts';
import { pack } from '../../schema/objects.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { ADMIN_TOKEN, addReplies, BODIES, CONTRACT, hostAt, indexFile, plant } from '../../tests/kits/host.ts';
import { draftVersion } from '../../tree/rules/submission.ts';
import { childOf, PATIENTLY } from './testing/processes.ts';

const petri = scratchCli({ PETRI_ADMIN_TOKEN: ADMIN_TOKEN });
const KILLS = 20;
const WRITERS = 8;

test('twenty SIGKILLs amid writes lose no acknowledged entry, repeat none, and leave no version unchecked', async () => {
  let server = await petri.serve();
  const { tree, owner, settings, root } = await plant(hostAt(server.url), { runs: 1 });

  async function versionWrite(n) {
    const place = { tree, bench: settings.bench, parent: root.id, author: owner.pub };
    const idea = { area: 'loop', motif: 'an-idea', hypothesis: `Version ${n} passes more tasks.` };
    const { body, objects } = draftVersion(place, idea, [CONTRACT, indexFile(BODIES.win)]);
    return { envelope: await seal(owner, body), objects };
  }

  async function tapeWrite(n) {
    const tape = { protocol: 'petri/tape/1', model: 'sample', replies: addReplies({ tasks: 1, prefix: `${n}` }) };
    const body = { type: 'TapeRecorded', tree, tape: pack(tape).id, count: tape.replies.length, source: 'sample' };
    return { envelope: await seal(owner, body), objects: [tape] };
  }

  const receipts = new Map();
  const unanswered = [];
  let [made, cutShort] = [0, 0];

  async function post(write) {
    const call = { method: 'POST', body: JSON.stringify(write) };
    const answer = await fetch(`${server.url}/v1/trees/${tree}/entries`, call)
      .then(async (response) => ({ status: response.status, body: await response.json() }))
      .catch(() => undefined);
    if (!answer) return !unanswered.push(write);
    expect(answer).toMatchObject({ status: 201 });
    return receipts.set(write.envelope.sig, answer.body);
  }

  for (let kill = 1; kill <= KILLS; kill++) {
    const wholeCommand = kill % 2 === 0;
    const victim = wholeCommand ? server.child.pid : childOf(server, /workerd/);
    const waiting = [await versionWrite(kill), ...unanswered.splice(0)];
    const killAt = receipts.size + 2 + ((kill * 7) % 13);
    let killed = false;
    async function keepWriting() {
      while (!killed && (await post(waiting.shift() ?? (await tapeWrite(made++))))) {
        if (!killed && receipts.size >= killAt) killed = process.kill(victim, 'SIGKILL');
      }
    }
    await Promise.all(Array.from({ length: WRITERS }, keepWriting));
    expect(killed).toBe(true);
    cutShort += Number(unanswered.length > 0);
    unanswered.push(...waiting);
    if (wholeCommand) server = await server.done.then(() => petri.serve());
    else await vi.waitUntil(() => ![undefined, victim].includes(childOf(server, /workerd/)), PATIENTLY);
    await vi.waitFor(() => fetch(`${server.url}/healthz`), PATIENTLY);
  }
  expect(cutShort).toBeGreaterThan(0);
  for (const write of unanswered.splice(0)) expect(await post(write)).toBeTruthy();

  // The log is served from the database, so reading it gives the ledger no nudge.
  const { client } = hostAt(server.url);
  const entries = await vi.waitFor(
    async () => {
      const read = (await Array.fromAsync(client.log(tree))).map((line) => JSON.parse(line));
      expect(read.filter(({ envelope }) => envelope.body.outcome === 'ok')).toHaveLength(1 + KILLS);
      return read;
    },
    { ...PATIENTLY, interval: 250 },
  );
  for (const [sig, { seq, chain }] of receipts) expect(entries[seq - 1]).toMatchObject({ chain, envelope: { sig } });
  expect(await petri.json(['fsck'])).toMatchObject({ ok: true, entries: 4 + receipts.size + KILLS });
}, 900_000);
