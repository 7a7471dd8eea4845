// Prints the figures of docs/rule.md: `PETRI_CORPUS=path/to/corpus node stats/testing/figures.ts [SEED] [SCALE]`.

import { fewestTasks, likelyGainBp } from '../estimates.ts';
import { compareRule, fixedRule, lookRule } from '../rule.ts';
import { studies } from './studies.ts';

const [seed = 2, scale = 3] = process.argv.slice(2).map(Number);
const all = studies(seed, scale);

const shown = ([name, value]) =>
  `${name} ${name.startsWith('runs') ? value.toFixed(1) : `${(100 * value).toFixed(1)}%`}`;
const print = (name, figures) => console.log(`${name}: ${Object.entries(figures).map(shown).join(', ')}`);

for (const group of ['noEffect', 'noEffectInALook', 'coverage', 'realGain', 'campaigns']) {
  for (const [name, study] of Object.entries(all[group])) print(`${group}, ${name}`, study());
}
for (const tasks of [5, 20]) print(`noEffectInOneRound, ${tasks} tasks`, all.noEffectInOneRound(tasks));
for (const tasks of [10, 20, 80]) print(`lopsided, ${tasks} tasks`, all.lopsided(tasks));
for (const tasks of [12, 20, 53, 80]) print(`realSaving, ${tasks} tasks`, all.realSaving(tasks));
for (const lost of [5, 10]) {
  for (const tasks of [12, 20, 53, 100]) print(`rareLoss, ${lost}% of ${tasks} tasks`, all.rareLoss(tasks, lost));
}
print('evenLoss', all.evenLoss());
print('askedTasks', all.askedTasks());

const RULES = { compare: compareRule(8), 'five runs': fixedRule(5), look: lookRule() };
const GAINS = [0.05, 0.1, 0.2, 0.3, 0.5, 1];
for (const [name, rule] of Object.entries(RULES)) {
  const likely = [10, 20, 30, 53, 80, 100, 200, 500].map((tasks) => `${tasks}: ${likelyGainBp(rule, tasks) / 100}`);
  console.log(`${name}, from ${fewestTasks(rule)} tasks, likely gains in points: ${likely.join(', ')}`);
  for (const [i, most] of GAINS.slice(1).entries()) {
    print(`promisedGain, ${name}, ${GAINS[i]} to ${most}`, all.promisedGain(rule, GAINS[i], most));
  }
}
