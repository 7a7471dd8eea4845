// Small folders in Harbor's formats, and a bench of every kind of task to export.
const reward = (check) =>
  `#!/bin/bash\n${check} && echo 1 >/logs/verifier/reward.txt || echo 0 >/logs/verifier/reward.txt\n`;

export const under = (folder, files) =>
  Object.fromEntries(
    Object.entries(files).flatMap(([path, text]) => (text === undefined ? [] : [[`${folder}/${path}`, text]])),
  );

/** A task whose answer must become 42. `check` replaces its test, and a file that is undefined is left out. */
export const harborTask = ({ check = 'grep -qx 42 answer', ...files } = {}) => ({
  'task.toml': 'schema_version = "1.4"\n',
  'instruction.md': 'Make the answer 42.\n',
  'environment/Dockerfile': 'FROM ubuntu:24.04\nWORKDIR /app\nCOPY answer .\n',
  'environment/answer': '41\n',
  'solution/solve.sh': '#!/bin/bash\necho 42 >answer\n',
  'tests/test.sh': reward(check),
  ...files,
});

const commandTask = (id, manifest, files) =>
  under(id.replace(/\W/g, '_'), {
    'task.json': JSON.stringify({ id, format: 'command', ...manifest }),
    'PROMPT.md': 'Fix it.\n',
    ...files,
  });

const textTask = (id, scorer, expected) =>
  under(id, {
    'task.json': JSON.stringify({ id, format: 'text', scorer, expected }),
    'PROMPT.md': `Question ${id}?\n`,
  });

export const MIXED_BENCH = {
  ...commandTask(
    "Fix/it's",
    {
      setup: 'sh ./make-tool\nmv tool made',
      test: `[ "$(./made)" = 'a b' ] && [ ! -e old ] && ./tests/run`,
      deletes: ['old'],
    },
    {
      'PROMPT.md': '# Fix the canary\nIt sings.\n',
      'starter/make-tool': `printf '#!/bin/sh\\necho a b' >tool; chmod +x tool`,
      'starter/old': '',
      'starter/.hidden dir/answer': '41\n',
      'tests/tests/run': '#!/bin/sh\ngrep -qx 42 ".hidden dir/answer"\n',
      'solution/.hidden dir/answer': '42\n',
    },
  ),
  ...commandTask(
    'partial',
    { test: 'cat share >$PETRI_REWARD; exit 1' },
    { 'starter/share': '0\n', 'solution/share': '{"reward": 1, "other": 0}' },
  ),
  ...commandTask(
    'hangs',
    { test: 'sh main.sh', timeoutSeconds: 2 },
    { 'starter/main.sh': 'sleep 60', 'solution/main.sh': ':' },
  ),
  ...textTask('exact', 'exact', 'Straße'),
  ...textTask('number', 'number', '1,200'),
  ...textTask('json', 'json', '{"a": 1, "b": 2}'),
  ...textTask('regex', 'regex', '^yes$'),
  ...under('double', {
    'task.json': JSON.stringify({
      id: 'double',
      title: 'Double',
      format: 'module',
      exports: ['double'],
      signatures: { double: 'double(n)' },
    }),
    'PROMPT.md': 'Double a number.\n',
    'test.mjs':
      "import assert from 'node:assert';\nimport { double } from './solution.mjs';\nassert.equal(double(2), 4);\n",
    'solution.mjs': 'export const double = (n) => 2 * n;\n',
  }),
};

const call = (fields) => ({
  type: 'call',
  request: '',
  reply: '',
  stopReason: 'tool_use',
  inputTokens: 9,
  outputTokens: 1,
  ...fields,
});

/** A trial with two conversations whose tool calls share an id, and every other kind of event. */
export const TOOL_TRIAL = {
  scoreBp: 0,
  trial: {
    ...{ run: 0, output: 'half \ud83d', files: [], usage: { inputTokens: 27, outputTokens: 3 } },
    transcript: [
      call({
        chat: 1,
        request: '[system]\nBe brief.\n\n[user]\nFix it.',
        toolCalls: [
          { id: '1', name: 'shell', arguments: '{"command": "ls"}' },
          { id: '2', name: 'apply_patch', arguments: '*** Patch' },
        ],
      }),
      call({ chat: 2, request: '[user]\nGive a title.', toolCalls: [{ id: '1', name: 'title', arguments: '[]' }] }),
      { type: 'log', kind: 'note', data: '{}' },
      { type: 'check', outcome: 'fail', output: 'No.' },
      call({
        chat: 1,
        results: [
          { id: '1', content: 'a.py' },
          { id: '2', content: 'Bad patch', isError: true },
          { id: 'never-made', content: '' },
        ],
      }),
    ],
  },
};
