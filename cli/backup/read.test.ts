import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { contentId } from '../../schema/ids.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { keyNamed } from '../../tests/kits/host.ts';
import { rerunChecks } from '../../verifier/rerun-checks.ts';
import { thriftySandbox } from '../../worker/ledger/testing/sandbox.ts';
import { TreeFile } from './read.ts';
import { bodiesOf, exportWith } from './testing/forge.ts';
import { END, LINES, LOG, OBJECTS, TEXT, TOTALS } from './testing/format-1.ts';

const path = join(scratchCli().dir, 'tree.jsonl');

function open(contents, use) {
  writeFileSync(path, contents);
  return TreeFile.read(path, use);
}

const audit = (contents) => open(contents, (file) => file.audit());
const problemsOf = async (lines) => (await audit(lines.join('\n'))).problems;

describe.each([
  ['an export', TEXT],
  ['a log', `${LOG.join('\n')}\n`],
])('%s', (_kind, text) => {
  test.each([
    ['with CRLF and a BOM', `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['with blank lines', `\n${text.replaceAll('\n', '\n \n\n')}`],
    ['with no last newline', text.trimEnd()],
    ['gzipped', gzipSync(text)],
    ['as UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
  ])('reads the same %s', async (_how, contents) => {
    expect(await audit(contents)).toMatchObject({ ok: true, entries: END.entries, head: END.head, totals: TOTALS });
  });
});

test('an export that is cut anywhere is broken', async () => {
  for (const kept of [1, LINES.length - LOG.length - 1, LINES.length - 2, LINES.length - 1])
    expect((await problemsOf(LINES.slice(0, kept)))[0]).toMatch(/is cut short/);
  const cut = fc.asyncProperty(fc.nat(TEXT.length - 2), async (end) => !(await audit(TEXT.slice(0, end))).ok);
  await fc.assert(cut, { numRuns: 15 });
  await expect(audit(gzipSync(TEXT).subarray(0, -20))).rejects.toMatchObject({ code: 'integrity' });
});

test('an export with any one bit changed is not sound', async () => {
  const flipped = fc.asyncProperty(fc.nat(Buffer.byteLength(TEXT) - 2), fc.nat(7), async (at, bit) => {
    const bytes = Buffer.from(TEXT);
    bytes[at] ^= 1 << bit;
    return !(await audit(bytes)).ok;
  });
  await fc.assert(flipped, { numRuns: 30 });
});

test.each([...new Set(OBJECTS.map((object) => object.protocol))])(
  'a missing or altered %s is one problem, which names it',
  async (protocol) => {
    const { id } = OBJECTS.find((object) => object.protocol === protocol);
    const at = LINES.findIndex((line) => line.startsWith(`{"id":"${id}"`));
    expect(await problemsOf(LINES.toSpliced(at, 1))).toEqual([expect.stringContaining(`Object ${id} is missing`)]);
    const altered = LINES[at].replace(/(?<="object":.*)\d/, (digit) => (digit === '1' ? '2' : '1'));
    expect(await problemsOf(LINES.with(at, altered))).toEqual([expect.stringContaining(`Object ${id} is altered`)]);
  },
);

test('an export that lost its last entry, gained an object or goes on after its end is broken', async () => {
  expect(await problemsOf(LINES.toSpliced(-2, 1))).toEqual([expect.stringMatching(/not the head that the end marker/)]);
  const stray = `{"id":"${'0'.repeat(64)}","object":{}}`;
  expect(await problemsOf(LINES.toSpliced(1, 0, stray))).toEqual([expect.stringMatching(/Its log names/)]);
  expect(await problemsOf([...LINES, ...LINES])).toEqual([expect.stringMatching(/goes on after its end marker/)]);
});

test('a later format asks for a newer Petri', async () => {
  await expect(audit(TEXT.replace('petri/export/1', 'petri/export/2'))).rejects.toThrow(/petri\/export\/2.*Upgrade/);
});

test("a signed report whose numbers don't follow from its results is named", async () => {
  const { text } = await exportWith(await keyNamed('third'), { ...bodiesOf('VerificationSigned')[0], gained: 4 });
  expect((await audit(text)).problems).toEqual([
    `Entry ${LOG.length + 1}: The numbers do not follow from the report: gained is 1, not 4.`,
  ]);
});

describe('a host check that passes the audit and is false', () => {
  const checks = bodiesOf('NodeChecked');

  /** The log ends with this check, in place of the true one. */
  async function rerunWith(body, objects) {
    const at = LOG.findIndex((line) => line.includes('"NodeChecked"') && line.includes(`"node":"${body.node}"`));
    return open((await exportWith(await keyNamed('host'), body, objects, LOG.slice(0, at))).text, async (file) => {
      const { ok, state } = await file.audit();
      expect(ok).toBe(true);
      return (await rerunChecks(state, file.source, thriftySandbox)).problems;
    });
  }

  test.each([
    [1, 'answer-leak', /n001 .* the host says answer-leak, and here it is ok/],
    [1, 'not-scored', /n001 .* the host says not-scored, and here it is ok/],
    [3, 'sandbox-violation', /n003 .* and here it is typecheck-failed/],
    [4, 'too-costly', /n004 .* and here it is not-scored/],
  ])('is found when it calls version %i %s', async (index, outcome, problem) => {
    const { type, tree, node, tapes } = checks[index];
    const evidence = { protocol: 'petri/evidence/1', node, detail: 'So the host says.' };
    const body = { type, tree, node, tapes, outcome, evidence: contentId(evidence) };
    expect(await rerunWith(body, [evidence])).toEqual([expect.stringMatching(problem)]);
  });

  test("is found when it gives a version another's results", async () => {
    const { node, evidence } = checks[2];
    const report = { ...JSON.parse(OBJECTS.find(({ id }) => id === checks[1].report).body), node };
    expect(await rerunWith({ ...checks[1], node, evidence, report: contentId(report) }, [report])).toEqual([
      expect.stringMatching(/n002 .* differs in .*candMedianBp.*results/),
    ]);
  });
});
