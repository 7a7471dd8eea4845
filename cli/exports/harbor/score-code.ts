// The scorer of a code task that was exported to Harbor. It runs the tests in the engine whose files lie beside it.
import { readFileSync, statSync } from 'node:fs';
import type { TestJob } from '../../../sandbox/api.ts';
import { directSandbox } from '../../../sandbox/direct.ts';

const beside = (name: string): Buffer => readFileSync(new URL(name, import.meta.url));

const { engine, task, seed }: Omit<TestJob, 'solutions'> & { seed: string } = JSON.parse(String(beside('scored.json')));
const files = process.argv
  .slice(2)
  .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
  .map((path) => ({ path, contents: readFileSync(path, 'utf8') }));
const hasEntry = files.some(({ path }) => path === task.entry);
const [[result] = []] = hasEntry
  ? await directSandbox(beside).test([{ engine, task, solutions: [{ files, seed }] }])
  : [];
console.error(result?.output ?? `There is no ${task.entry}.`);
console.log(result?.outcome === 'pass' ? 1 : 0);
