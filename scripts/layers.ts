// The order of the folders. Each imports only from those before it, and dependency-cruiser checks that.
import type { IForbiddenRuleType } from 'dependency-cruiser';

export const FOLDERS: string[] = [
  'harness',
  'schema',
  'stats',
  'tree',
  'model',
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
  bench: ['tasks', 'trial.ts', 'files', 'evaluate', 'runners', 'scorers'],
  worker: ['platform', 'db', 'ledger', 'jobs', 'http', 'runtime'],
  cli: [
    'files',
    'print',
    'local',
    'session',
    'anchor.ts',
    'backup',
    'doctor',
    'trials',
    'workspace',
    'live',
    'init',
    'compare',
    'mine',
    'demo',
    'evolve',
    'owner',
    'mcp.ts',
    'commands',
    'program.ts',
    'main.ts',
    'exports',
  ],
};

const ENGINE_SOURCE = '^(sandbox|bench/evaluate)/source/';

/** The sandbox for commands, but for its interface. */
const NODE_ONLY = '^sandbox/command/(?!api\\.ts$)';

const oneOf = (parent: string, names: string[]): string => `^${parent}(${names.join('|')})(/|$)`;

function inOrder(parent: string, names: string[]): IForbiddenRuleType[] {
  return names.slice(0, -1).map((name, i) => ({
    name: `${parent}${name}-imports-only-earlier-folders`,
    // An engine bundles the judge's request, and nothing runs its sources.
    from: { path: oneOf(parent, [name]), pathNot: parent === 'bench/' ? ENGINE_SOURCE : [] },
    to: { path: oneOf(parent, names.slice(i + 1)) },
  }));
}

const rules: IForbiddenRuleType[] = [
  { name: 'no-cycle', from: {}, to: { circular: true } },
  ...inOrder('', [...FOLDERS, 'scripts', 'perf']),
  ...Object.entries(INSIDE).flatMap(([folder, names]) => inOrder(`${folder}/`, names)),
  ...Object.entries(INSIDE).map(([folder, names]) => ({
    name: `${folder}-has-a-part-with-no-place-in-layers.ts`,
    from: {},
    to: { path: `^${folder}/`, pathNot: oneOf(`${folder}/`, names) },
  })),
  { name: 'a-harness-imports-only-its-own-files', from: { path: '^harness/' }, to: { pathNot: '^(harness|\\.)/' } },
  { name: 'a-comparison-needs-no-tree', from: { path: '^(model|sandbox|bench)/' }, to: { path: '^tree/' } },
  {
    name: 'the-host-buys-no-replies',
    from: { path: '^worker/' },
    to: { path: '^model/(proxy/|(prices|journal|lock|exchange)\\.ts$)', reachable: true },
  },
  { name: 'a-frozen-engine-imports-nothing', from: { path: '^sandbox/engine\\d+/evaluator' }, to: {} },
  {
    name: 'petri-runs-frozen-engines-and-never-their-sources',
    // It takes only types from them.
    from: { pathNot: [ENGINE_SOURCE, '^bench/evaluate/engines\\.ts$'] },
    to: { path: ENGINE_SOURCE },
  },
  {
    name: 'format1-rests-on-no-later-format',
    from: { path: '^schema/format1/' },
    to: { path: '^schema/', pathNot: '^schema/(format1/|(bytes|fields|limits)\\.ts)' },
  },
  {
    name: 'format2-rests-on-no-later-format',
    from: { path: '^schema/format2/' },
    to: { path: '^schema/(messages|objects|report|sealed|settings|tape)\\.ts' },
  },
  {
    name: 'web-standard-apis-alone',
    from: {
      path: oneOf('', ['schema', 'stats', 'tree', 'model', 'sandbox', 'bench', 'client', 'verifier']),
      pathNot: ['/build/', NODE_ONLY, '^model/(journal|lock|exchange)\\.ts$', '^model/proxy/'],
    },
    to: { dependencyTypes: ['core'] },
  },
  {
    name: 'only-the-cli-starts-processes',
    from: { pathNot: [NODE_ONLY, oneOf('', ['cli', 'tests', 'scripts', 'perf'])] },
    to: { path: NODE_ONLY },
  },
];

export const RULES: IForbiddenRuleType[] = rules.map((rule) => ({ ...rule, severity: 'error' }));
