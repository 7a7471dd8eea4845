// The order of the folders. Each imports only from those before it, and dependency-cruiser checks that.
import type { IForbiddenRuleType } from 'dependency-cruiser';

export const FOLDERS: string[] = [
  'harness',
  'schema',
  'tree',
  'sandbox',
  'bench',
  'client',
  'verifier',
  'fixtures',
  'worker',
  'cli',
  'tests',
];

/** The same, inside a folder. A name is a folder or a file. */
const INSIDE: Record<string, string[]> = {
  tree: ['rules', 'audit', 'views'],
  sandbox: ['engine1', 'engine2'],
  bench: ['tasks', 'files', 'evaluate', 'model'],
  worker: ['platform', 'db', 'ledger', 'jobs', 'http', 'runtime'],
  cli: [
    'files',
    'print',
    'local',
    'session',
    'anchor.ts',
    'backup',
    'workspace',
    'live',
    'init',
    'demo',
    'evolve',
    'mcp.ts',
    'commands',
    'program.ts',
    'main.ts',
    'exports',
  ],
};

const oneOf = (parent: string, names: string[]): string => `^${parent}(${names.join('|')})(/|$)`;

function inOrder(parent: string, names: string[]): IForbiddenRuleType[] {
  return names.slice(0, -1).map((name, i) => ({
    name: `${parent}${name}-imports-only-earlier-folders`,
    from: { path: oneOf(parent, [name]) },
    to: { path: oneOf(parent, names.slice(i + 1)) },
  }));
}

const rules: IForbiddenRuleType[] = [
  { name: 'no-cycle', from: {}, to: { circular: true } },
  ...inOrder('', [...FOLDERS, 'scripts', 'perf']),
  ...Object.entries(INSIDE).flatMap(([folder, names]) => inOrder(`${folder}/`, names)),
  // sandbox/ keeps its registry beside the engines. In the others, a new part has to be given its place above.
  ...Object.entries(INSIDE)
    .filter(([folder]) => folder !== 'sandbox')
    .map(([folder, names]) => ({
      name: `${folder}-has-a-part-with-no-place-in-layers.ts`,
      from: {},
      to: { path: `^${folder}/`, pathNot: oneOf(`${folder}/`, names) },
    })),
  { name: 'a-harness-imports-only-its-own-files', from: { path: '^harness/' }, to: { pathNot: '^(harness|\\.)/' } },
  { name: 'engine1-imports-nothing', from: { path: '^sandbox/engine1/evaluator' }, to: {} },
  {
    name: 'format1-rests-on-no-later-format',
    from: { path: '^schema/format1/' },
    to: { path: '^schema/', pathNot: '^schema/(format1/|(bytes|fields|limits)\\.ts)' },
  },
  {
    name: 'web-standard-apis-alone',
    from: { path: oneOf('', ['schema', 'tree', 'sandbox', 'bench', 'client', 'verifier']), pathNot: '/build/' },
    to: { dependencyTypes: ['core'] },
  },
];

export const RULES: IForbiddenRuleType[] = rules.map((rule) => ({ ...rule, severity: 'error' }));
