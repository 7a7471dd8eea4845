// Format 3 freezes all that a tree's commands are given. A recorded trial replays only while its harness is started in
// the same way, so a change to any of these hashes needs a new format, and not a new hash.
import { expect, test } from 'vitest';
import { filesOf } from '../../schema/command-task.ts';
import { contentId, shortId } from '../../schema/ids.ts';
import { entrantId, prepareTrial } from './command.ts';
import { PRESETS } from './presets.ts';

const text = (path, text) => ({ kind: 'text', path, mode: 0o644, text });

const TASKS = {
  text: { format: 'text', id: 't', prompt: 'Say it.' },
  command: { format: 'command', id: 't', prompt: 'Mend it.', setup: 'make', starter: filesOf([text('a', 'b')]) },
  code: {
    ...{ format: 'module', id: 't', prompt: 'Add.', entry: 'add.mjs', constraints: ['No imports.'] },
    ...{ exports: [{ name: 'add', signature: 'add(x)' }], starter: [{ path: 'add.mjs', contents: '// here' }] },
  },
};

const entries = [text('AGENTS.md', 'Be careful.'), text('skills/a/SKILL.md', '---\nname: a\ndescription: b\n---\n')];
const entrantOf = (manifest, model) => ({ harness: { label: 'h', manifest, entries, filesId: 'files' }, model });

/** Each layer stands as its recipe, so the command holds all that a sandbox would be told. */
async function givenTo(manifest, model, task) {
  const prepare = async (recipe) => ({ ...recipe, files: await recipe.files?.read() });
  const { command } = await prepareTrial({ prepare }, entrantOf(manifest, model), TASKS[task]);
  return shortId(contentId(JSON.stringify(command)));
}

test('a command is given each kind of task as format 3 gave it', async () => {
  const given = await Promise.all(Object.keys(TASKS).map((task) => givenTo({ run: 'go' }, 'openai:m', task)));
  expect(given).toMatchInlineSnapshot(`
    [
      "0eff004c",
      "b793e356",
      "084f69c3",
    ]
  `);
});

test('each preset is started as format 3 started it', async () => {
  const pairs = [
    ['claude-code', 'claude-m'],
    ['codex', 'openai:m'],
    ...['opencode', 'mini-swe-agent', 'aider'].flatMap((agent) =>
      ['claude-m', 'openai:m'].map((model) => [agent, model]),
    ),
  ];
  const started = pairs.map(
    async ([agent, model]) => `${agent} ${model} ${await givenTo({ agent, version: '1.2.3' }, model, 'command')}`,
  );
  expect(await Promise.all(started)).toMatchInlineSnapshot(`
    [
      "claude-code claude-m 4004900f",
      "codex openai:m 424b86f3",
      "opencode claude-m e2527072",
      "opencode openai:m 059a49cb",
      "mini-swe-agent claude-m 531d5207",
      "mini-swe-agent openai:m 1f40ffbf",
      "aider claude-m 5a64a923",
      "aider openai:m 1adb9d34",
    ]
  `);
});

test('a preset keeps its trials when a tree writes out its default version, and not for another', () => {
  const idOf = (version) => entrantId(entrantOf({ agent: 'codex', version }, 'openai:m'));
  expect(idOf(PRESETS.codex.version)).toBe(idOf(undefined));
  expect(idOf('0.0.1')).not.toBe(idOf(undefined));
});
