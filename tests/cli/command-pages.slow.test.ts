// The pages of a command tree, on trials that really ran.
import { expect, test } from 'vitest';
import { linksIn, textOf } from '../../worker/http/pages/testing/scrape.ts';
import { commandDesk, historyTasks, stepTable } from '../kits/command-tree.ts';

const { cli, server, run, json, propose } = await commandDesk();
const page = async (path) => (await fetch(server.url + path)).text();

/** Records a root and a child that is right on more tasks, and gives the comparison and the first gained task's page. */
async function pagesOf(tree, bench) {
  await json(`init ${tree} --harness agent --model openai:small --runs 1 --public --bench ${bench}`);
  await json(`record root --tree ${tree}`);
  await run(`submit ${await propose(tree, 2)}`);
  await json(`record n001 --tree ${tree}`);
  const comparison = await page(`/t/${tree}/compare/root/n001`);
  return [textOf(comparison), textOf(await page(linksIn(comparison).find((link) => link.includes('/trace?'))))];
}

test("a gained command task shows both sides' commands, outputs and changes", async () => {
  cli.write(historyTasks('tasks', 3));
  const [comparison, task] = await pagesOf('steps', 'tasks');
  expect(comparison).toMatch(/33\.3% → 66\.7% .* Not a signed verdict\..*AGENTS\.md/);
  expect(task).toMatch(/n001 passes, where n000 fails\..* The tests say .*Step 1 is wrong/);
  expect(task).toMatch(/change to the workspace .*\+a-guess-open .*\+the-fix-of-step-1-open/);
  expect(task).toMatch(/first differ in turn 1\..* skill 1\..* tee lib\/1 .* It printed: the-fix-of-step-1-open/);
  expect(task).not.toContain('petri run');
});

test("a judged text task shows a partial score with the judge's reason", async () => {
  cli.write({ 'steps.csv': stepTable([0, 1, 2]) });
  const [comparison, task] = await pagesOf('said', 'steps.csv --scorer judge --judge openai:judge');
  expect(comparison).toMatch(/46\.7% → 73\.3% .* 1 gained, 0 lost .* percent scored/);
  expect(task).toMatch(/n001 passes, where n000 scores 20%\..* Expected the-fix-of-step-1-open/);
  expect(task).toMatch(/Its answer a-guess-open The judge's reason .*I read a-guess-open/);
});
