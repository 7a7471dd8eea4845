import { afterAll, expect, test } from 'vitest';
import { startMessagesApi } from '../../model/testing/messages-api.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { BODIES, indexFile } from '../../tests/kits/host.ts';
import { API_KEY, MODEL, wanted } from '../../tests/kits/live.ts';
import { FIRST_SEALED, MARKER, numbers, reply, taskFolders } from '../../tests/kits/sealed.ts';
import { sealedTree } from '../../tree/testing/sealed-tree.ts';
import { whyGainIsSlight } from './looks.ts';

function proposal(words) {
  const header = { area: 'prompt', motif: words, hypothesis: `Saying ${words} passes more tasks.` };
  const { contents } = indexFile(`return done(await ask('${words} ' + task.prompt));`);
  return `\`\`\`json\n${JSON.stringify(header)}\n\`\`\`\n<file path="harness/index.ts">\n${contents}</file>`;
}

const proposing = () => api.requests.filter(({ body }) => body.system);

/** "Kindly" helps on one task, "please" on the sealed ones and two public ones, and "thanks" on the public ones alone. */
const HELPS = { kindly: (n) => n === 0, please: (n) => n >= 4, thanks: (n) => n < FIRST_SEALED };
const api = await startMessagesApi(({ body, prompt }) => {
  if (body.system) return proposal(Object.keys(HELPS)[proposing().length - 1]);
  return reply(wanted(prompt), HELPS[prompt.split(' ')[0]]?.(wanted(prompt)));
});
afterAll(() => api.stop());
const cli = scratchCli({ ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: API_KEY });

test('evolve gives each candidate a look, gets back one that confirms, and stops when one has failed', async () => {
  cli.write({
    ...taskFolders('tasks', numbers(6)),
    ...taskFolders('sealed', numbers(5, FIRST_SEALED)),
    'harness/index.ts': indexFile(BODIES.root).contents,
  });
  await cli.open();
  const sizes = ['--runs', '1', '--sealed-runs', '1', '--looks', '1', '--model', MODEL];
  await cli.ok(['init', 't', '--bench', 'tasks', '--sealed', 'sealed', '--harness', 'harness', '--solo', ...sizes]);
  const { stdout, stderr } = await cli.ok(['evolve', '--steps', '5', '--json']);
  const { rounds, stopped, head } = JSON.parse(stdout);
  expect(rounds.map(({ version }) => version.code)).toEqual(['UNDECIDED', 'CONFIRMED', 'NOT_CONFIRMED']);
  expect([stopped, head.number]).toEqual(['no-looks', 'n002']);
  expect(JSON.stringify(proposing())).toContain('FITTING THE PUBLIC TASKS GAINS NOTHING');
  expect(JSON.stringify(proposing()) + stdout + stderr).not.toContain(MARKER);
});

test('in format 2, a look is saved from a slight gain', async () => {
  const tree = await sealedTree();
  const why = async (passes) => whyGainIsSlight(tree.state, 20, await tree.settle(passes));
  expect([await why(6), await why(12)]).toEqual([
    expect.stringContaining('its gain of 5 points is under half'),
    undefined,
  ]);
});
