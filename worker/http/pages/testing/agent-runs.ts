// Two long runs of an agent on one command task, for tests. Their replies are model-written.

export const COMMAND_TASK = {
  format: 'command',
  id: 'fix-mean',
  prompt: 'mean([]) raises ZeroDivisionError. Make it return 0, and keep the other tests passing.',
  setup: 'pip install -e . pytest',
  test: 'pytest -q',
};

const RULES = Array.from({ length: 30 }, (_, n) => `Rule ${n + 1}: keep to the style of the repository.`);
export const NEW_RULE = 'Run the tests before you finish.';

const patch = (line) =>
  `--- a/stats.py\n+++ b/stats.py\n@@ -1,2 +1,3 @@\n def mean(values):\n+    ${line}\n     return sum(values) / len(values)\n`;

/** `steps` are each a tool's name, its arguments and its result. `seed` changes only times, ids and temporary names. */
function eventsOf(steps, { seed, rules, last }) {
  const id = (n) => `call_${seed}Xk${n}Qp81`;
  const request = `[system]\n${rules.join('\n')}\nToday is 2026-03-0${seed}.\n\n[user]\n${COMMAND_TASK.prompt}`;
  return [...steps, ...(last ? [[]] : [])].map(([name, input], n) => ({
    type: 'call',
    request: n === 0 ? request : '',
    ...(n > 0 && { results: [{ id: id(n - 1), content: steps[n - 1][2] }] }),
    reply: name ? '' : last,
    ...(name && { toolCalls: [{ id: id(n), name, arguments: JSON.stringify(input) }] }),
    stopReason: name ? 'tool_use' : 'end_turn',
    inputTokens: 900 + 120 * n + seed,
    outputTokens: 40,
  }));
}

const opening = (seed) => [
  ['bash', { command: 'ls -l' }, `-rw-r--r-- 1 app app 61 Mar  ${seed} 10:0${seed} stats.py`],
  ['bash', { command: `cp stats.py /tmp/tmp${seed}k2x9a` }, `Copied in 0.0${seed}s by pid ${seed}41`],
  ['read', { path: 'stats.py' }, 'def mean(values):\n    return sum(values) / len(values)'],
];

const write = (line) => ['write', { contents: `def mean(values):\n    ${line}\n    ...`, path: 'stats.py' }, 'Saved.'];

/** It runs out of calls in its 24th turn. */
export const LOST_RUN = {
  outcome: 'fail',
  output: 'FAILED test_stats.py::test_empty - assert None == 0\n1 failed, 3 passed in 0.04s',
  notes: 'The harness used up its budget of 24 calls.',
  files: [],
  diff: patch('if not values: return None'),
  events: eventsOf(
    [
      ...opening(1),
      write('if not values: return None'),
      ...Array.from({ length: 20 }, (_, n) => ['read', { path: `docs/page-${n}.md` }, `Page ${n} has no word of it.`]),
    ],
    { seed: 1, rules: RULES },
  ),
};

/** Its prompt has one more rule. It takes the same three steps, and then others. */
export const WON_RUN = {
  outcome: 'pass',
  output: '4 passed in 0.03s',
  files: [],
  diff: patch('if not values: return 0'),
  events: eventsOf([...opening(2), write('if not values: return 0'), ['bash', { command: 'pytest -q' }, '4 passed']], {
    seed: 2,
    rules: RULES.toSpliced(15, 0, NEW_RULE),
    last: 'mean([]) now returns 0, and the tests pass.',
  }),
};
