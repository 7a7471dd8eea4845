import { afterAll, expect, test } from 'vitest';
import { startMessagesApi } from '../../model/testing/messages-api.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { BODIES, indexFile } from '../../tests/kits/host.ts';
import { API_KEY, MODEL, wanted } from '../../tests/kits/live.ts';
import { FIRST_SEALED, MARKER, numbers, reply, taskFolders } from '../../tests/kits/sealed.ts';

function proposal(words) {
  const header = { area: 'prompt', motif: words, hypothesis: `Saying ${words} passes more tasks.` };
  const { contents } = indexFile(`return done(await ask('${words} ' + task.prompt));`);
  return `\`\`\`json\n${JSON.stringify(header)}\n\`\`\`\n<file path="harness/index.ts">\n${contents}</file>`;
}

const proposing = () => api.requests.filter(({ body }) => body.system);

/** "Kindly" helps on one task, and "please" on all but one. */
const api = await startMessagesApi(({ body, prompt }) => {
  if (body.system) return proposal(['kindly', 'please'][proposing().length - 1]);
  const n = wanted(prompt);
  return reply(n, n === 0 ? prompt.startsWith('kindly') : prompt.startsWith('please'));
});
afterAll(() => api.stop());
const cli = scratchCli({ ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: API_KEY });

test('evolve saves its look from a small gain, spends it on a large one, and stops when it is gone', async () => {
  cli.write({
    ...taskFolders('tasks', numbers(4)),
    ...taskFolders('sealed', numbers(5, FIRST_SEALED)),
    'harness/index.ts': indexFile(BODIES.root).contents,
  });
  await cli.open();
  const sizes = ['--runs', '1', '--sealed-runs', '1', '--looks', '1', '--model', MODEL];
  await cli.ok(['init', 't', '--bench', 'tasks', '--sealed', 'sealed', '--harness', 'harness', '--solo', ...sizes]);
  const { stdout, stderr } = await cli.ok(['evolve', '--steps', '5', '--json']);
  const { rounds, stopped, head } = JSON.parse(stdout);
  expect(rounds.map(({ version }) => version.code)).toEqual(['UNCONFIRMED', 'CONFIRMED']);
  expect([stopped, head.number]).toEqual(['no-looks', 'n002']);
  expect(stderr).toContain('n001 is a candidate, and gets no look now: its gain of 2500bp');
  expect(JSON.stringify(proposing())).toContain('FITTING THE PUBLIC TASKS GAINS NOTHING');
  expect(JSON.stringify(proposing()) + stdout + stderr).not.toContain(MARKER);
});
