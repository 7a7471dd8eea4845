import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parseManifest, readCommandHarness } from './command-harness.ts';

function folder(files) {
  const dir = mkdtempSync(join(tmpdir(), 'petri-harness-'));
  for (const [path, text] of Object.entries({ 'harness.json': '{"agent": "codex"}', ...files })) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  return dir;
}

const pathsIn = async (dir, hidden = []) =>
  (await readCommandHarness(dir, 'agent', { hidden })).entries.map(({ path }) => path);

test('a harness.json as people write it means what a clean one does', () => {
  const written = '\ufeff{"Agent": "Claude Code", "timeout_seconds": 60, "setup": null, "run": ""}\r\n';
  expect(parseManifest(written, 'it')).toEqual({ agent: 'claude-code', timeoutSeconds: 60 });
});

test.for([
  ['', /must hold an object/],
  ['{"run" "a"}', /not valid JSON/],
  ['{}', /has neither/],
  ['{"run": "a", "agent": "codex"}', /has both/],
  ['{"command": "a"}', /no field "command".*run, agent/],
  ['{"agent": "claude"}', /presets are claude-code/],
  ['{"agent": "codex", "version": "latest"}', /one exact version/],
  ['{"agent": "codex", "version": "1.2.3; ls"}', /one exact version/],
  ['{"run": "a", "version": "1.2.3"}', /only with "agent"/],
  ['{"run": ["python", "a.py"]}', /run: .*string/],
  ['{"run": "a", "env": {"OPENAI_API_KEY": "x"}}', /Petri sets OPENAI_API_KEY/],
])('the harness.json %j is refused with its cause', ([text, why]) => {
  expect(() => parseManifest(text, 'it')).toThrow(why);
});

test('a harness holds no settings of this machine, no packages, and nothing of the tasks', async () => {
  const dir = folder({
    ...{ 'AGENTS.md': '', '.env': '', 'sub/.env.local': '', '.env.example': '', 'venv/pyvenv.cfg': '' },
    ...{ 'data.csv': '', 'other/t/task.json': '', 'other/t/PROMPT.md': '', 'other/t/tests/a': '' },
  });
  expect(await pathsIn(dir, [join(dir, 'data.csv')])).toEqual(['.env.example', 'AGENTS.md']);
});

test("a preset keeps the agent's own files even where git ignores them", async () => {
  const ignored = {
    'CLAUDE.md': '',
    '.claude/skills/a/SKILL.md': '',
    '.claude/settings.local.json': '',
    'out.log': '',
  };
  const dir = folder({ '.gitignore': 'CLAUDE.md\n.claude\n*.log\n', ...ignored });
  execFileSync('git', ['init', '-q', dir]);
  expect(await pathsIn(dir)).toEqual(['.claude/skills/a/SKILL.md', '.gitignore', 'CLAUDE.md']);
});

test("a file that holds the user's key is refused", async () => {
  vi.stubEnv('OPENAI_API_KEY', 'made-up-key-0123456789');
  onTestFinished(() => vi.unstubAllEnvs());
  await expect(pathsIn(folder({ 'a.py': 'key = "made-up-key-0123456789"' }))).rejects.toThrow(
    'agent/a.py holds your OPENAI_API_KEY',
  );
});

test('a link that leads out of the folder is refused, since a trial would not have its file', async () => {
  const dir = folder({});
  symlinkSync('../AGENTS.md', join(dir, 'AGENTS.md'));
  await expect(pathsIn(dir)).rejects.toThrow('agent/AGENTS.md is a link to ../AGENTS.md');
});
