import { mkdtempSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { answerOf, compareRule } from '../../stats/rule.ts';
import { COMMAND_TASK, LOST_RUN, NEW_RULE, WON_RUN } from '../../worker/http/pages/testing/agent-runs.ts';
import { launchBrowser, openTab, overflowOf } from '../../worker/http/pages/testing/browser.ts';
import { designFaults } from '../../worker/http/pages/testing/design.ts';
import { outsideCode } from '../print/testing/markdown.ts';
import { answerMarkdown, findings, ownPart } from './answer.ts';
import { packSteps } from './outcomes.ts';
import { writeReport } from './report.tsx';

/** A comparison in which every text that a user or a model wrote is `text`. `scores(i)` gives task i's runs on A and B. */
function finished(text, count, scores) {
  const steps = [0, 1].map((run) => packSteps({ answer: `${text} ${run}` }));
  const trial = (scoreBp, run) => ({
    ...{ scoreBp, inputTokens: 10, outputTokens: 5, asked: String(scoreBp), steps: steps[run % 2] },
    ...(scoreBp === 0 && { why: text, fault: run === 0 ? text : undefined }),
  });
  const results = Array.from({ length: count }, (_, i) => ({ a: scores(i)[0].map(trial), b: scores(i)[1].map(trial) }));
  const side = (name) => ({
    ...{ label: name + text, kind: 'prompt', files: [{ path: 'prompt', contents: name + text }] },
    settings: { model: name + text, engine: 2 },
  });
  const tasks = results.map((_, i) => ({
    id: `${i} ${text.slice(0, 40)}`,
    format: 'text',
    prompt: text,
    expected: text,
  }));
  const runs = results[0].a.length;
  const plan = { a: side('a'), b: side('b'), tasks, runs, judge: { model: text } };
  return { ...answerOf(compareRule(runs), results), results, plan, calls: 1, served: [text] };
}

/** Of every three tasks the second is lost and the third gained. */
const mixed = (runs) => (i) =>
  [
    [1, 1],
    [1, 0],
    [0, 1],
  ][i % 3].map((score) => Array(runs).fill(score * 10_000));

test('the numbers that are shown add up, and the interval never contradicts the verdict', async () => {
  const pairs = fc.array(fc.tuple(fc.nat(10_000), fc.nat(10_000)), { minLength: 1, maxLength: 30 });
  const addsUp = (scores, lift) => {
    const result = finished('', scores.length, (i) => [[scores[i][0]], [Math.min(10_000, scores[i][1] + lift)]]);
    const shown = /scores (\S+)% against (\S+)% .* change of (\S+) .*interval (\S+) to (\S+),/.exec(findings(result));
    const [b, a, change, low, high] = shown.slice(1).map(Number);
    expect(change).toBeCloseTo(b - a, 6);
    expect(low > 0 || high < 0).toBe(['better', 'worse'].includes(result.verdict));
    expect(low <= change && change <= high).toBe(true);
  };
  await fc.assert(fc.property(pairs, fc.nat(6000), addsUp), { numRuns: 60 });
});

test("in a comment, other people's text stays inside code", async () => {
  const piece = fc.constantFrom('`', '```', '\n', '\r', '\n```\n', ' ', '|', '\\', '@zq', '<zq>', '[zq](zq)', '# zq');
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''));
  const staysCode = (said) => {
    expect(outsideCode(answerMarkdown(finished(said, 3, mixed(1)), `-${said}`))).not.toMatch(/zq|`/);
  };
  await fc.assert(fc.property(text, staysCode), { numRuns: 200 });
});

test("a comment fits GitHub's limit, and lists losses beside many gains", () => {
  const text = '`'.repeat(20_000);
  const comment = answerMarkdown(
    finished(text, 300, (i) => (i === 299 ? [[10_000], [9000]] : [[0], [10_000]])),
    text,
  );
  expect(comment.length).toBeLessThan(65_536);
  expect(comment).toContain('went from 100% to 90%');
  expect(answerMarkdown(finished(text, 300, mixed(1)), text).length).toBeLessThan(65_536);
});

const reportPath = () => join(mkdtempSync(join(tmpdir(), 'report-')), 'report.html');

test('a report shows text as text, puts moved tasks first with their runs side by side, fetches nothing and fits a phone', async () => {
  const text = `</pre></title><img src="http://127.0.0.1:9/x" onerror="alert(1)"><script>alert(2)</script>${'w'.repeat(300)}`;
  const path = reportPath();
  const result = finished(text, 4, mixed(2));
  result.plan.tasks[3] = COMMAND_TASK;
  const agent = ({ events, files, diff }) => [
    { scoreBp: 10_000, inputTokens: 10, outputTokens: 5, steps: packSteps({ events, files, diff }) },
  ];
  result.results[3] = { a: agent(LOST_RUN), b: agent(WON_RUN) };
  await writeReport(path, result);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page, complaints } = await openTab(browser, { viewport: { width: 360, height: 700 }, colorScheme: 'dark' });
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(path).href);

  expect(await page.locator('.move').allTextContents()).toEqual([
    '100% → 0%',
    '0% → 100%',
    '100% → 100%',
    '100% → 100%',
  ]);
  const [first, second] = [`${text} 0`, `${text} 1`];
  expect(await page.locator('.task').first().locator('pre').allTextContents()).toEqual([
    ...[text, text],
    ...[first, text, first],
    ...[second, second, text],
  ]);
  expect(await page.locator('#diff ins').textContent()).toBe(`+b${text}\n`);
  await page.locator('.task > summary').last().press('Enter');
  expect(await page.locator('.request mark:visible').allTextContents()).toEqual([`${NEW_RULE}\n`]);
  expect(await designFaults(page)).toEqual([]);
  expect([await page.locator('img, script').count(), await overflowOf(page), requests.length, complaints]).toEqual([
    0,
    0,
    1,
    [],
  ]);
});

test('a report of 5,000 tasks with long answers stays under 12 MB', async () => {
  const path = reportPath();
  await writeReport(path, finished('Many words. '.repeat(200), 5000, mixed(4)));
  expect(statSync(path).size).toBeLessThan(12e6);
});

test("the Input column leaves out the lines that open every task's prompt", () => {
  const tasks = ['Fix it.\n\nFrom a.py:\nx', 'Fix it.\n\nFrom b.py:\nx'].map((prompt) => ({ prompt }));
  expect(tasks.map(({ prompt }) => ownPart(prompt, tasks))).toEqual(['From a.py:\nx', 'From b.py:\nx']);
  expect(ownPart(tasks[0].prompt, tasks.slice(0, 1))).toBe(tasks[0].prompt);
  expect(ownPart('Same.\n', [{ prompt: 'Same.\n' }, { prompt: 'Same.\n' }])).toBe('Same.\n');
});
