// Runs the commands that the sample tree's pages show, exactly as shown.
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { scratchCli } from '../../../tests/kits/cli.ts';
import { copySampleTree } from '../../../tests/kits/sample.ts';
import { commandsIn, crawl } from './testing/scrape.ts';
import { runAsStranger } from './testing/shell.ts';

const petri = scratchCli();
let pages;
let demo;

beforeAll(async () => {
  ({ demo } = await copySampleTree(petri));
  const { url } = await petri.open();
  pages = await crawl(url);
});

it('links to a page for every version, and to a trace for its failures', () => {
  const paths = [...pages.keys()];
  expect(paths).toEqual(expect.arrayContaining(demo.versions.map(({ number }) => `/t/petri-main/v/${number}`)));
  expect(paths.filter((path) => path.includes('/trace?')).length).toBeGreaterThan(demo.versions.length);
});

it('runs every command on every page for a stranger', async () => {
  const lines = [...new Set([...pages.values()].flatMap(commandsIn))];
  const scored = demo.versions.filter(({ results }) => results);
  expect(lines.length).toBeGreaterThan(scored.length * 5);
  // An evaluation takes seconds, and these differ only in their version: the root stands for itself, and one child for all.
  const shape = (line) =>
    /petri (evals|verify|run) /.test(line)
      ? line.replace(/n(?!000)\d{3}/, 'child').replace(/--tasks \S+ --run \d+/, 'a run')
      : line;
  const distinct = [...new Map(lines.map((line) => [shape(line), line])).values()];
  const results = [];
  for (const line of distinct) results.push({ line, ...(await runAsStranger(petri.dir, line)) });
  // A fork is written, with a warning that its placeholders must be filled in.
  const failed = results.filter(({ code, stderr }) => code !== 0 || /will be refused\. (?!Fill in)/.test(stderr));
  expect(failed).toEqual([]);
}, 900_000);

it('runs the same commands by short id on the local ledger, with no --url or --tree', async () => {
  const id = demo.head.id.slice(0, 8);
  const verifier = 'PETRI_HOME=~/my-verifier petri';
  const expected = [
    [
      `petri propose --parent ${id} --area prompt --motif accuracy \\\n  --hypothesis "This change improves accuracy, because ..."`,
      0,
    ],
    ['petri digest', 0],
    [`petri run ${id}`, 0],
    [`petri evals ${id}`, 0],
    [`${verifier} id create --label me && ${verifier} verify ${id} --show`, 0],
    ['petri fsck', 0],
    ['petri hedera check', 2],
  ];
  for (const [line, code] of expected) {
    const result = await runAsStranger(petri.dir, line, { PETRI_STATE: join(petri.dir, 'state') });
    expect(result.code, `${line}\n${result.stderr}`).toBe(code);
  }
});
