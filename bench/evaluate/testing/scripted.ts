// An evaluator whose model is a function, and the harnesses to run on it.
import { nodeSandbox } from '../../../sandbox/testing/direct.ts';
import { harnessOf } from '../../../sandbox/testing/jobs.ts';
import { DEFAULT_BUDGET, defaultPolicy } from '../../../schema/settings.ts';
import { ModelCall } from '../../../schema/tape.ts';
import { solveAll } from '../solve.ts';

export const sandbox = nodeSandbox();

export const TASK = {
  protocol: 'petri/task/1',
  id: 'one',
  title: 'One',
  prompt: 'Write f(), which returns 1.',
  format: 'script',
  entry: 'solution.js',
  exports: [{ name: 'f', signature: 'f()' }],
  constraints: [],
  starter: [{ path: 'solution.js', contents: 'function f() {}\n' }],
  test: "require('node:assert').strictEqual(f(), 1); // secret",
  fuel: 1e7,
};

/** `answer(call, slot)` gives a reply's fields, or nothing for a reply that is missing. `asked` lists the requests. */
export function scripted(answer = () => ({}), { sandbox: given = sandbox, ...changed } = {}) {
  const budget = { ...DEFAULT_BUDGET, ...changed.budget };
  const runs = changed.runs ?? 1;
  const settings = {
    tree: 't',
    model: 'sample',
    engine: 3,
    runs,
    policy: defaultPolicy(1, runs, budget),
    ...changed,
    budget,
  };
  const asked = [];
  const replies = async (missing) =>
    missing.flatMap(({ call, role, ...slot }) => {
      asked.push({ ...slot, role, call: ModelCall.parse(call) });
      const fields = answer(call, slot);
      return fields ? [{ ...slot, text: '', stopReason: 'end_turn', inputTokens: 10, outputTokens: 5, ...fields }] : [];
    });
  return { sandbox: given, settings, replies, asked };
}

/** Runs the body of an async function, and gives what it returns as `value`. */
export async function runBody(body, evaluator = scripted(), task = {}) {
  const harness = harnessOf(`return { files: [], notes: JSON.stringify(await (async () => { ${body} })()) };`);
  const [ran] = (await solveAll(evaluator, harness, { ...TASK, ...task }, [{ run: 0 }], 1e12)).attempts;
  return { ...ran.solve, cost: ran.cost, value: ran.solve.notes && JSON.parse(ran.solve.notes) };
}

export const TOOLS =
  "[{ name: 'read', description: 'Reads.', inputSchema: { type: 'object', max_depth: 0.5, x: null } }]";
export const callTo = (id, args = '{"path":"a"}') => ({ id, name: 'read', arguments: args });
