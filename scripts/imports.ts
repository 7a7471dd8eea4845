import { globSync } from 'node:fs';
import { cruise } from 'dependency-cruiser';
import { FOLDERS, RULES } from './layers.ts';

/** Tests may reach for any kit, and a sample proposal is only part of a harness. */
const EXEMPT = /\.test\.ts$|\/testing\/|^tests\/|^fixtures\/.*\/harness\//;

/** The imports under `baseDir` that point the wrong way. Those of types count too. */
export async function importProblems(baseDir: string): Promise<string[]> {
  const files = globSync(`{${FOLDERS.join(',')}}/**/*.{ts,tsx,js}`, { cwd: baseDir })
    .map((path) => path.replaceAll('\\', '/'))
    .filter((path) => !EXEMPT.test(path));
  const { output } = await cruise(files, {
    baseDir,
    parser: 'swc',
    validate: true,
    ruleSet: { forbidden: RULES },
    doNotFollow: { path: 'node_modules|^(dist|tests)/|/testing/' },
  });
  if (typeof output === 'string') throw new Error(output);
  return output.summary.violations.map(({ from, to, rule }) => `${from} imports ${to}: ${rule.name}`);
}
