// The published vectors are frozen. A change that breaks one breaks every stored ledger.

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { canonical } from '../../schema/canonical.ts';
import { seal, signingText } from '../../schema/envelope.ts';
import { contentId, harnessId } from '../../schema/ids.ts';
import { signerFromSeed } from '../../schema/keys.ts';
import { requestId } from '../../schema/slots.ts';
import { BY_SIGNS } from '../testing/memory-tree.ts';
import { emptyTip, nextEntry } from './chain.ts';
import { measure } from './measure.ts';
import { draftVersion } from './submission.ts';

const vectors = JSON.parse(readFileSync('docs/vectors.json', 'utf8'));
const sha256 = (...parts) => parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');

test('the ids in the vectors are reproduced', () => {
  const { value, text, id } = vectors.canonical;
  expect([canonical(value), contentId(value), sha256(text)]).toEqual([text, id, id]);
  expect(harnessId(vectors.harness.files)).toBe(vectors.harness.id);
  const { protocol: _, model, ...call } = vectors.request.value;
  expect([requestId(model, call), contentId(vectors.request.value)]).toEqual([vectors.request.id, vectors.request.id]);
});

test('the version, its signature and its entry are reproduced', async () => {
  const { key, version, chain, harness } = vectors;
  const { protocol: _, ...idea } = version.proposal;
  const { body, objects } = draftVersion(
    version.manifest,
    { ...idea, hypothesis: version.manifest.hypothesis },
    harness.files,
  );
  expect([body.node, objects[0], signingText(body)]).toEqual([version.id, version.manifest, chain.signed]);
  const envelope = await seal(await signerFromSeed(key.seed), body);
  expect([envelope.pub, emptyTip(chain.tree).chain]).toEqual([key.pub, chain.start]);
  expect(nextEntry(emptyTip(chain.tree), envelope, 1_800_000_000_000)).toEqual(chain.entry);
});

test('the measurement is reproduced, and its results hash is built as the protocol says', () => {
  const { candidate, parent, numbers } = vectors.measurement;
  const chunk = (tasks) => sha256(canonical({ protocol: 'petri/chunk/1', tasks }));
  expect(measure(candidate, parent, BY_SIGNS)).toEqual(numbers);
  expect(
    sha256(canonical({ protocol: 'petri/results/1', candidate: [chunk(candidate)], parent: [chunk(parent)] })),
  ).toBe(numbers.results);
});
