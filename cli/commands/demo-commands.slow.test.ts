import { expect, it } from 'vitest';
import { scratchCli } from '../../tests/kits/cli.ts';
import { commandsIn, crawl, linksIn, textOf } from '../../worker/http/pages/testing/scrape.ts';

const petri = scratchCli();
const { url } = await petri.open();
const at = '/t/petri-commands';

it('says what to install where there is no sandbox, and makes no tree', async () => {
  const { code, stderr } = await petri.run(['demo', '--commands'], { env: { PATH: petri.dir } });
  expect(stderr).toMatch(/Install bubblewrap.*No tree was made\. `petri demo` .* need no sandbox/s);
  expect(code).toBe(5);
  expect(await (await fetch(`${url}/v1/trees`)).json()).toMatchObject({ trees: [] });
});

it('builds a command tree with two undecided versions, their merge as the head, an ignored report and a failure', async () => {
  const { kind, head, versions, trust, seq } = await petri.json(['demo', '--commands']);
  expect(versions.map(({ motif, status, code, scoreBp }) => `${motif} ${status} ${code} ${scoreBp}`)).toEqual([
    'baseline accepted ROOT_BASELINE 1250',
    'awkward-numbers rejected UNDECIDED 6250',
    'repeated-text rejected UNDECIDED 5000',
    'both-hints accepted WIN 10000',
    'one-rule rejected REGRESSION 1250',
  ]);
  const [, numbers, text, merge] = versions;
  expect([kind, head.id]).toEqual(['command', merge.id]);
  expect(merge).toMatchObject({ parent: numbers.id, merges: text.id, gained: 7, lost: 0, ignored: 1 });
  expect(merge.reason).toContain('measured against n000, since neither side that it merges had won.');
  expect(versions.map(({ counted, restsOn }) => `${counted} ${restsOn}`)).toEqual(versions.map(() => '2 replayed'));
  expect(trust.join(' ')).toMatch(/model-written samples.* The recorders say: \d+ replies written as samples\./);

  const again = await petri.ok(['demo', '--commands']);
  expect(again.stdout).toContain(`entry ${seq} `);
  const { stdout } = await petri.shell(again.stderr.match(/^ {2}petri .*/gm).join('\n'));
  expect(stdout).toMatch(/% 400 == 0.*This machine replayed 8 of 8 trials/s);
});

it("opens a task that the head gained beside its baseline's failure, and offers only commands that work", async () => {
  const pages = await crawl(url);
  const head = pages.get(`${at}/v/n003`);
  const gained = linksIn(head.slice(head.indexOf('id="tasks-gained"'))).find((link) => link.includes('task=leap'));
  expect(textOf(await (await fetch(url + gained)).text())).toMatch(/n003 passes, where n000 fails/);

  const lines = commandsIn(head).filter((line) => /^petri (run|evals|replicate) /.test(line));
  expect(lines.map((line) => line.split(' ')[1])).toEqual(['run', 'evals']);
  expect((await petri.shell(lines.join('\n'), { as: 'stranger' })).stdout).toMatch(/cat \w+\.sh.*100%/s);
});
