// Real agents, installed from their registries and unchanged, each finish a repository task against a scripted model.
// Two run with the slow tests. `npm run test:agents` runs them all, which takes about 3 GB to install.
import { cpSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { packagePath } from '../../cli/files/package.ts';
import { scratchCli } from '../kits/cli.ts';
import { AIDER_ARGS, copiesValues, replayBench } from './replays.ts';
import { startScriptedModel } from './scripted-model.ts';

const ALL = process.env.AGENTS === 'all';
const INSTALL_MS = 1_800_000;

const BROKEN = 'mean() { echo $((($1 + $2) / 3)); }';
const FIXED = 'mean() { echo $((($1 + $2) / 2)); }';
const ADVICE = 'Weigh each “pebble” twice, and say "heron" when you’re done.';

/** It fixes the bug only after the agent has really shown it the file. */
function fixes({ body, text, step }) {
  const hasSeen = text.includes('/ 3))');
  if (!body.tools?.length)
    return { say: hasSeen ? `mean.sh\n\`\`\`\n${FIXED}\n\`\`\`` : 'Please add mean.sh to the chat.' };
  if (step === 0) return { say: 'I will read it.', run: 'cat mean.sh' };
  if (step === 1 && hasSeen) return { say: 'I will fix it.', run: 'sed -i "s|/ 3|/ 2|" mean.sh' };
  const submit = 'COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT';
  return { say: 'It is fixed.', run: text.includes(submit) && `echo ${submit}` };
}

const model = await startScriptedModel(fixes);
afterAll(() => model.stop());
beforeEach(() => Object.assign(model, { script: fixes, requests: [] }));

// With AGENTS_STATE, what was installed is kept for the next run.
const cli = scratchCli({ ...model.env, ...(process.env.AGENTS_STATE && { PETRI_STATE: process.env.AGENTS_STATE }) });
const STATE = process.env.AGENTS_STATE ?? join(cli.dir, 'state');
cli.write({
  'tasks/mean/task.json': JSON.stringify({ id: 'mean', format: 'command', test: 'sh check.sh' }),
  'tasks/mean/PROMPT.md': 'The mean of two numbers comes out too low. Fix it.\n',
  'tasks/mean/starter/mean.sh': `${BROKEN}\n`,
  'tasks/mean/starter/AGENTS.md': 'These are the stale instructions of the repository.\n',
  'tasks/mean/starter/README.md': 'The readme of the repository.\n',
  'tasks/mean/tests/check.sh': '. ./mean.sh; [ "$(mean 2 4)" = 3 ]\n',
});

const preset = (agent) =>
  cli.write({
    [`${agent}/harness.json`]: JSON.stringify({ agent }),
    [`${agent}/AGENTS.md`]: `# Rules\n\n${ADVICE}\n`,
    [`${agent}/README.md`]: 'The readme of the harness.\n',
    [`${agent}/skills/mend-averages/SKILL.md`]: `---\nname: mend-averages\ndescription: Use this when an average comes out wrong\n---\nCount the numbers.\n`,
  });

const wasSent = (words) =>
  model.requests.some(({ body }) => JSON.stringify(body).includes(JSON.stringify(words).slice(1, -1)));

async function finishes(harness, modelId) {
  const shown = await cli.json(['run', harness, '--tasks', 'tasks', ...(modelId ? ['--model', modelId] : [])]);
  expect(shown, shown.why).toMatchObject({ score: 1, notes: [], change: [{ path: 'mean.sh', text: `${FIXED}\n` }] });
  expect(wasSent(ADVICE)).toBe(true);
}

function own(name) {
  cpSync(packagePath(`tests/agents/${name}`), join(cli.dir, name), { recursive: true });
  cli.write({ [`${name}/AGENTS.md`]: ADVICE });
}

test.for([
  ['ai-sdk', 'openai:scripted'],
  ['python', undefined],
])('an agent on %s finishes a repository task', { timeout: INSTALL_MS }, async ([name, modelId]) => {
  own(name);
  await finishes(name, modelId);
});

test.runIf(ALL).for([
  ['claude-code', 'claude-scripted'],
  ['codex', 'openai:scripted'],
  ['opencode', 'openai:scripted'],
  ['opencode', 'openai:gpt-5-scripted'],
  ['opencode', 'claude-scripted'],
  ['mini-swe-agent', 'openai:scripted'],
  ['mini-swe-agent', 'claude-scripted'],
  ['aider', 'openai:scripted'],
  ['aider', 'claude-scripted'],
])(
  '%s on %s finishes it too, and sends its AGENTS.md and its skill',
  { timeout: INSTALL_MS },
  async ([agent, modelId]) => {
    preset(agent);
    await finishes(agent, modelId);
    expect(wasSent('mend-averages')).toBe(true);
    expect(wasSent('stale instructions')).toBe(false);
  },
);

test.runIf(ALL).for([
  ['claude-code', 'claude-scripted', 'settings.json', '{"env": {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "4321"}}'],
  ['codex', 'openai:scripted', 'config.toml', 'developer_instructions = "Count to 4321."'],
  ['opencode', 'openai:scripted', 'opencode.json', '{"agent": {"build": {"prompt": "Count to 4321."}}}'],
  ['mini-swe-agent', 'openai:scripted', 'mini.yaml', 'agent:\n  system_template: Count to 4321.\n'],
  ['aider', 'openai:scripted', '.aider.conf.yml', 'chat-language: Dialect 4321\n'],
])('%s on %s takes its settings from %s', { timeout: INSTALL_MS }, async ([agent, modelId, path, text]) => {
  cli.write({
    [`set-${agent}/harness.json`]: JSON.stringify({ agent, model: modelId }),
    [`set-${agent}/${path}`]: text,
  });
  const { score, change } = await cli.json(['run', `set-${agent}`, '--tasks', 'tasks']);
  expect([score, change.length]).toEqual([1, 1]);
  expect(model.requests[0].text).toMatch(/(tokens":|to |Dialect )4321/);
});

test.runIf(ALL).for(['claude-code', 'codex'])(
  '%s answers a text task on a model of its own choice',
  { timeout: INSTALL_MS },
  async (agent) => {
    cli.write({
      'data.csv': 'input,expected\nDouble 21,42\n',
      [`bare-${agent}/harness.json`]: JSON.stringify({ agent }),
    });
    model.script = () => ({ say: '42' });
    expect(await cli.json(['run', `bare-${agent}`, '--tasks', 'data.csv'])).toMatchObject({ score: 1, output: '42' });
  },
);

test.runIf(ALL)(
  'an AGENTS.md that Claude Code does not read is an error, before any call',
  { timeout: INSTALL_MS },
  async () => {
    preset('claude-code');
    cpSync(join(cli.dir, 'claude-code'), join(cli.dir, 'shadowed'), { recursive: true });
    cli.write({ 'shadowed/CLAUDE.md': 'Only this file is read.\n' });
    const { code, stderr } = await cli.run(['run', 'shadowed', '--tasks', 'tasks', '--model', 'claude-scripted']);
    expect([code, model.requests]).toEqual([1, []]);
    expect(stderr).toMatch(/shadowed\/AGENTS\.md reached none.*@AGENTS\.md/);
  },
);

test.runIf(ALL).for([
  ['claude-code', 'claude-scripted'],
  ['codex', 'openai:scripted'],
])('a trial of 40 calls by %s is kept in under 100 KB', { timeout: INSTALL_MS }, async ([agent, modelId]) => {
  preset(agent);
  // Each step reads 40 more lines of real source, as an agent that explores does.
  cpSync(join(cli.dir, 'tasks/mean'), join(cli.dir, 'long/mean'), { recursive: true });
  cpSync(packagePath('sandbox/command'), join(cli.dir, 'long/mean/starter/src'), { recursive: true });
  const read = (step) => ({ say: `I will read part ${step}.`, run: `cat src/*.ts | sed -n ${40 * step + 1},+39p` });
  model.script = (request) => (request.step < 37 ? read(request.step) : fixes({ ...request, step: request.step - 37 }));
  const { a, calls } = await cli.json([
    'compare',
    agent,
    agent,
    '--tasks',
    'long',
    '--model',
    modelId,
    '--runs',
    '1',
    '--max-tokens',
    '20000000',
  ]);
  const folder = join(STATE, 'compare/trials');
  const [{ size }] = readdirSync(folder)
    .map((name) => statSync(join(folder, name)))
    .sort((x, y) => y.mtimeMs - x.mtimeMs);
  const sent = model.requests.reduce((bytes, { text }) => bytes + Buffer.byteLength(text), 0);
  console.log(`${agent}: ${calls} calls sent ${sent} bytes, and are kept in ${size}.`);
  expect([a.score, calls]).toEqual([1, 40]);
  expect(size).toBeLessThan(100_000);
});

const record = replayBench(STATE, model.env);
const REPLAYS = Number(process.env.REPLAYS ?? (ALL ? 20 : 1));
const OWN = [
  ['ai-sdk', 'openai:scripted'],
  ['python', 'openai:scripted'],
];
const PRESETS = [
  ['claude-code', 'claude-scripted'],
  ['codex', 'openai:scripted'],
  ['opencode', 'openai:scripted'],
  ['mini-swe-agent', 'openai:scripted'],
  ['aider', 'openai:scripted'],
];

function copying(agent) {
  model.script = copiesValues;
  if (OWN.some(([name]) => name === agent)) own(agent);
  else preset(agent);
  if (agent === 'aider') cli.write({ 'aider/harness.json': JSON.stringify({ agent, args: AIDER_ARGS }) });
  return join(cli.dir, agent);
}

test.for([...OWN, ...(ALL ? [['ai-sdk', 'openai:scripted-chat'], ...PRESETS] : [])])(
  '%s on %s replays to the same score on another date and kernel, with no call to the model',
  { timeout: 4 * INSTALL_MS },
  async ([agent, modelId]) => {
    const dir = copying(agent);
    let same = 0;
    for (let n = 0; n < REPLAYS; n++) {
      const { way, trial, scoreBp, replayAs } = await record(dir, modelId, n);
      expect(scoreBp, `${way}: ${trial.printed}`).toBe(way === 'wrong' ? 0 : 10_000);
      model.requests = [];
      const found = await replayAs();
      expect([found.foreign, model.requests], found.why).toEqual([false, []]);
      if (found.replayed && found.scoreBp === scoreBp) same++;
      else console.log(`${agent}, the ${way} way: ${found.why ?? `It scored ${found.scoreBp}.`}`);
    }
    console.log(`${agent} on ${modelId}: ${same} of ${REPLAYS} trials replay to the same score.`);
    expect(same).toBeGreaterThanOrEqual(0.95 * REPLAYS);
  },
);

test.runIf(ALL).for(PRESETS)(
  "%s's trial is foreign to an AGENTS.md with a line more, less or changed, and to another model",
  { timeout: INSTALL_MS },
  async ([agent, modelId]) => {
    const dir = copying(agent);
    const advise = (...lines) => cli.write({ [`${agent}/AGENTS.md`]: `# Rules\n\n${[ADVICE, ...lines].join('\n')}\n` });
    advise('Retry 3 times.');
    const { replayAs } = await record(dir, modelId, 0);
    expect(await replayAs(dir, `${modelId}-mini`)).toMatchObject({ replayed: false, foreign: true });
    for (const lines of [[], ['Retry 5 times.'], ['Retry 3 times.', 'Hurry.']]) {
      advise(...lines);
      const why = expect.stringMatching(/Retry|Hurry/);
      expect(await replayAs()).toMatchObject({ replayed: false, foreign: true, why });
    }
  },
);
