// Format 2's published vectors are frozen. A program in Python made them, with none of Petri's code or libraries, and
// counted the permutations one by one.
import { readFileSync } from 'node:fs';
import { identityToRecipient } from 'age-encryption';
import { expect, test } from 'vitest';
import { runBody, scripted } from '../../bench/evaluate/testing/scripted.ts';
import { identityOfSeed, recipientOfKey, unwrap } from '../../schema/encryption.ts';
import { Entry, seal } from '../../schema/envelope.ts';
import { contentId } from '../../schema/ids.ts';
import { signerFromSeed } from '../../schema/keys.ts';
import { GrantedKey, SealedBench } from '../../schema/sealed.ts';
import { requestId, turnId } from '../../schema/slots.ts';
import { chanceBp, permutationTest } from '../../stats/permutation.ts';
import { lookHash } from '../../verifier/look-result.ts';
import { auditLog } from '../audit/audit.ts';
import { emptyTip, nextLine } from './chain.ts';
import { netPasses, tokenDeltaBp } from './measure.ts';
import { replicationId } from './replication.ts';
import { judgeLook } from './sign-rule.ts';
import { draftVersion } from './submission.ts';

const vectors = JSON.parse(readFileSync('docs/vectors-2.json', 'utf8'));
const { key, chain, merge, chat, sealed, looks, lookResults, replication } = vectors;

test("the entries are reproduced, and the first one's chain hash is the tree's genesis", async () => {
  const signer = await signerFromSeed(key.seed);
  const made = [];
  for (const { envelope } of chain.entries)
    made.push(
      nextLine(made.at(-1)?.entry ?? emptyTip(chain.tree), await seal(signer, envelope.body), 1_800_000_000_000),
    );
  expect(made.map(({ entry }) => Entry.parse(entry))).toEqual(chain.entries);
  expect(emptyTip(chain.tree).chain).toBe(chain.start);
  expect(await auditLog([made[0].line])).toMatchObject({ ok: true, state: { genesis: chain.genesis } });
});

test("a merge's manifest, id and message are reproduced", () => {
  const { protocol: _, ...idea } = merge.proposal;
  const origin = { ...merge.manifest, genesis: chain.genesis };
  const { body, objects } = draftVersion(origin, { ...idea, hypothesis: merge.manifest.hypothesis }, merge.files);
  expect([body, body.node, objects[0]]).toEqual([chain.entries[1].envelope.body, merge.id, merge.manifest]);
});

test("a chat's request ids are reproduced, by the schemas' code and by engine 2", async () => {
  const [{ value: first }, ...turns] = chat;
  const { protocol: _, model, ...call } = first;
  const ids = chat.map(({ id }) => id);
  const later = turns.map(({ value }) => turnId({ request: value.previous, ...value.reply }, value.turn));
  expect([requestId(model, call), ...later]).toEqual(ids);

  const evaluator = scripted(({ messages }) => turns[(messages.length - 1) / 2]?.value.reply ?? {});
  await runBody(
    `const chat = ctx.model.chat({ tools: [{ name: 'read', description: 'Reads a file.', inputSchema: { type: 'object' } }] });
    await chat.send('Read a.txt.');
    await chat.send([{ id: 'call_1', content: 'No such file.', isError: true }]);
    await chat.send('Thanks.');`,
    evaluator,
  );
  expect(evaluator.asked.map(({ request }) => request)).toEqual(ids);
});

test("the sealed tasks' commitment is reproduced, and the key opens its grant", async () => {
  expect(contentId(SealedBench.parse(sealed.bench))).toBe(sealed.commitment);
  expect(recipientOfKey(key.pub)).toBe(key.recipient);
  expect(await unwrap(identityOfSeed(key.seed), sealed.wrapped, GrantedKey)).toEqual(sealed.granted);
  expect(await identityToRecipient(sealed.granted.identity)).toBe(sealed.recipient);
});

test.each(vectors.permutation)('the permutation test of $changes counts $ways of $of', ({ changes, ways, of, pBp }) => {
  const chance = permutationTest(changes);
  expect([chance, chanceBp(chance)]).toEqual([{ ways: BigInt(ways), of: BigInt(of) }, pBp]);
});

test.each(looks.cases)('look %# gives its totals, or none', ({ metric, totals, ...comparison }) => {
  expect(judgeLook(comparison, metric, looks.terms)).toEqual(totals);
});

test("a look's hash, the numbers of its sides and a replication's id are reproduced", () => {
  const { salt, look, candidate, head } = lookResults.value;
  expect(lookHash({ salt, look, candidate, head })).toBe(lookResults.id);
  expect([netPasses(candidate, head), tokenDeltaBp(candidate, head)]).toEqual([
    lookResults.netPasses,
    lookResults.tokenDeltaBp,
  ]);
  const { node, key: by, model } = replication.value;
  expect(replicationId(node, by, model)).toBe(replication.id);
});
