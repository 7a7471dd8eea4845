// Usage: npm run perf -- [PART…] [--quick] [--cpu]
// docs/performance.md gives the method.

import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir, totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { packagePath } from '../cli/files/package.ts';
import { backups } from './parts/backups.ts';
import { checks } from './parts/checks.ts';
import { compare } from './parts/compare.ts';
import { growth } from './parts/growth.ts';
import { proxy } from './parts/proxy.ts';
import { python } from './parts/python.ts';
import { requests } from './parts/requests.ts';
import { engines, scale, score, verify } from './parts/sandbox.ts';
import { search } from './parts/search.ts';
import { storage } from './parts/storage.ts';
import { trial } from './parts/trial.ts';
import { turns } from './parts/turns.ts';
import { duration, type Figure, figureText, isMet, round } from './tools/figures.ts';
import type { Run } from './tools/run.ts';

const PARTS = {
  compare,
  trial,
  proxy,
  score,
  engines,
  verify,
  scale,
  turns,
  python,
  requests,
  growth,
  checks,
  storage,
  backups,
  search,
};
const NEED_CORPUS = ['score', 'engines', 'verify', 'scale', 'python'];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  strict: false,
  options: { quick: { type: 'boolean' }, cpu: { type: 'boolean' } },
});
const { quick, cpu, ...otherFlags } = values;
if (Object.keys(otherFlags).length > 0 || positionals.some((name) => !Object.hasOwn(PARTS, name))) {
  console.error(`Usage: npm run perf -- [${Object.keys(PARTS).join('] [')}] [--quick] [--cpu]`);
  process.exit(1);
}

const corpus = resolve(process.env.INIT_CWD ?? '', process.env.PETRI_CORPUS || packagePath('../shared/corpus'));
const run: Run = {
  dir: mkdtempSync(join(tmpdir(), 'petri-perf-')),
  quick: Boolean(quick),
  cpu: Boolean(cpu),
  corpus: existsSync(join(corpus, 'multipl-e-js')) ? corpus : undefined,
};
process.on('exit', () => rmSync(run.dir, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));

const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${round(totalmem() / 2 ** 30)} GB`;
console.log(`${machine}, ${process.platform} ${process.arch}, Node ${process.versions.node}`);
if (run.cpu) console.log('Times are CPU time.');
if (run.quick) console.log('A quick run is a tenth of the size, so start-up weighs more than the targets allow for.');

const figures: Figure[] = [];
for (const [name, measure] of Object.entries(PARTS)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  console.log(`\n${name}`);
  if (!run.corpus && NEED_CORPUS.includes(name)) {
    console.log('  Skipped: it needs the public programs. Set PETRI_CORPUS to the folder that holds multipl-e-js/.');
    continue;
  }
  for (const figure of await measure(run)) {
    console.log(figureText(figure));
    figures.push(figure);
  }
}
const targets = figures.filter((figure) => figure.target);
console.log(`\n${targets.filter(isMet).length} of ${targets.length} targets met, in ${duration(performance.now())}.`);
