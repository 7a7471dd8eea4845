import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { firstUnread } from './command.ts';
import { launchOf } from './presets.ts';

const file = (path, text = 'Words.') => ({ kind: 'text', path, mode: 0o644, text });
const launch = (agent, entries) => launchOf({ agent }, entries, { model: { name: 'm', provider: 'openai' }, url: 'u' });
const places = (agent, ...paths) =>
  launch(
    agent,
    paths.map((path) => file(path)),
  ).placed.map(({ path }) => path);

test("one folder serves every agent, under that agent's names", () => {
  expect(places('claude-code', 'AGENTS.md', 'src/AGENTS.md', 'skills/a/SKILL.md', 'settings.json')).toEqual([
    'CLAUDE.md',
    'src/CLAUDE.md',
    '.claude/skills/a/SKILL.md',
    '.claude/settings.json',
  ]);
  expect(places('codex', 'CLAUDE.md', '.claude/skills/a/SKILL.md', 'config.toml')).toEqual([
    'AGENTS.md',
    '.agents/skills/a/SKILL.md',
    '/home/sandbox/.codex/config.toml',
  ]);
});

test('a link gives what it leads to', () => {
  const links = [
    { kind: 'link', path: 'CLAUDE.md', target: 'AGENTS.md' },
    { kind: 'link', path: '.claude/skills', target: '../my skills/' },
  ];
  const { placed } = launch('claude-code', [...links, file('AGENTS.md', 'Rules.'), file('my skills/a/SKILL.md')]);
  expect(placed).toEqual(expect.arrayContaining([file('CLAUDE.md', 'Rules.'), file('.claude/skills/a/SKILL.md')]));
});

test('a version overrides the pinned one, and an edit to a file installs nothing again', () => {
  expect(launchOf({ agent: 'codex', version: '0.1.2' }, [], { url: 'u' }).install.setup).toMatch(/codex@0\.1\.2$/);
  expect(launch('codex', [file('AGENTS.md')]).install).toEqual(launch('codex', []).install);
});

test('instructions are found in a request however its library escapes them, and only if they are there', async () => {
  const asPython = (json) =>
    json.replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  await fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), fc.string(), (one, other) => {
      const line = `Weigh each pebble ${one}\t"twice" \\n ${other}`;
      const { marks } = launch('codex', [file('AGENTS.md', `---\nkey: ${'x'.repeat(300)}\n---\n${line}\r\n`)]);
      const request = JSON.stringify({ input: `Rules:\n${line}\n` });
      expect([firstUnread(marks, ['{}', request]), firstUnread(marks, [asPython(request)])]).toEqual([
        undefined,
        undefined,
      ]);
      expect(firstUnread(marks, ['{"input":"Other rules."}'])?.path).toBe('AGENTS.md');
    }),
  );
});
