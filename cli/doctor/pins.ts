// What each released engine gives for each probe. The engines are frozen, so only a change to a probe changes these.
import type { ProbeName } from './probes.ts';

export interface Pin {
  engine: number;
  probe: ProbeName;
  /** One for each of the probe's calls. */
  results: string[];
}

export const PINS: Pin[] = [
  {
    engine: 1,
    probe: 'typecheck',
    results: ["typecheck-failed: harness/index.ts(3,8): error TS2532: Object is possibly 'undefined'."],
  },
  { engine: 1, probe: 'javascript', results: ['pass at 151029 fuel: -2.974651702680631'] },
  { engine: 1, probe: 'harness', results: ['solved at 31992 fuel: 0.026248126328450416'] },
  {
    engine: 1,
    probe: 'javascript-memory',
    results: [
      'failed at 3240314 fuel: The harness ran out of memory.',
      'crash at 3326147 fuel: The code ran out of memory.',
    ],
  },
  {
    engine: 2,
    probe: 'typecheck',
    results: ["typecheck-failed: harness/index.ts(3,8): error TS2532: Object is possibly 'undefined'."],
  },
  { engine: 2, probe: 'javascript', results: ['pass at 153416 fuel: -2.974651702680631'] },
  { engine: 2, probe: 'harness', results: ['solved at 35207 fuel: 0.026248126328450416'] },
  { engine: 2, probe: 'jest', results: ['pass at 232414 fuel: -2.974651702680631'] },
  { engine: 2, probe: 'python', results: ['pass at 84382 fuel: 0.13196797211378963'] },
  {
    engine: 2,
    probe: 'javascript-memory',
    results: [
      'failed at 3263592 fuel: The harness ran out of memory.',
      'crash at 3433127 fuel: The code ran out of memory.',
    ],
  },
  { engine: 2, probe: 'jest-memory', results: ['crash at 6853954 fuel: The code ran out of memory in the test: f'] },
  {
    engine: 2,
    probe: 'python-memory',
    results: [
      'crash at 1144151 fuel: The code ran out of memory.',
      'crash at 892454 fuel: The code ran out of memory.',
    ],
  },
  {
    engine: 3,
    probe: 'typecheck',
    results: ["typecheck-failed: harness/index.ts(3,8): error TS2532: Object is possibly 'undefined'."],
  },
  { engine: 3, probe: 'javascript', results: ['pass at 153416 fuel: -2.974651702680631'] },
  { engine: 3, probe: 'harness', results: ['solved at 35207 fuel: 0.026248126328450416'] },
  { engine: 3, probe: 'jest', results: ['pass at 231620 fuel: -2.974651702680631'] },
  { engine: 3, probe: 'python', results: ['pass at 85353 fuel: 0.13196797211378963'] },
  {
    engine: 3,
    probe: 'javascript-memory',
    results: [
      'failed at 3263592 fuel: The harness ran out of memory.',
      'crash at 3433127 fuel: The code ran out of memory.',
    ],
  },
  { engine: 3, probe: 'jest-memory', results: ['crash at 6858912 fuel: The code ran out of memory in the test: f'] },
  {
    engine: 3,
    probe: 'python-memory',
    results: [
      'crash at 1145109 fuel: The code ran out of memory.',
      'crash at 893450 fuel: The code ran out of memory.',
    ],
  },
];
