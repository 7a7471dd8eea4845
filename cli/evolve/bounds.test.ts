import { expect, test } from 'vitest';
import { applyPatch } from '../../schema/patch.ts';
import { boundsText, requireInBounds } from './bounds.ts';

const PLAIN = { run: 'python $PETRI_HARNESS/agent.py' };
const INSTALLS = { ...PLAIN, setup: 'pip install -r requirements.txt && sh NOTES.md', env: { A: '1', B: '2' } };
const PRESET = { agent: 'codex', version: '1.2.3' };

const filesOf = (named) =>
  Object.entries(named).map(([path, value]) => ({
    path: `harness/${path}`,
    contents: typeof value === 'string' ? value : JSON.stringify(value),
  }));
const parentOf = (manifest) => filesOf({ 'harness.json': manifest, 'AGENTS.md': 'Old.', 'requirements.txt': 'old' });

function attempt(manifest, change, mayChange, remove) {
  const parent = parentOf(manifest);
  return () => requireInBounds(parent, applyPatch(parent, filesOf(change), remove), { mayChange });
}

test.each([
  ['setup', PLAIN, { 'harness.json': { ...PLAIN, setup: 'true' } }],
  ['setup', PLAIN, { 'harness.json': { ...PLAIN, SetUp: 'true' } }],
  ['setup', INSTALLS, { 'harness.json': { ...INSTALLS, setup: null } }],
  ['env', INSTALLS, { 'harness.json': { ...INSTALLS, env: { A: '1' } } }],
  ['model', PLAIN, { 'harness.json': { ...PLAIN, model: 'openai:large' } }],
  ['version', PRESET, { 'harness.json': { ...PRESET, version: '1.2.4' } }],
  ['agent', PRESET, { 'harness.json': { ...PRESET, agent: 'opencode' } }],
  ['args', PRESET, { 'harness.json': { ...PRESET, args: ['-m', 'large'] } }],
  ['requirements.txt', INSTALLS, { 'requirements.txt': 'new' }],
  ['agent.py', INSTALLS, { 'agent.py': 'pass' }],
  ['NOTES.md', INSTALLS, { 'NOTES.md': 'true' }],
  ['config.toml', PRESET, { 'config.toml': 'model = "large"' }],
])('a change to %s is refused, unless the owner names it (%#)', (name, manifest, change) => {
  expect(attempt(manifest, change)).toThrow(`--may-change ${name}.`);
  expect(attempt(manifest, change, ['another'])).toThrow(`--may-change ${name}.`);
  expect(attempt(manifest, change, [name])).not.toThrow();
});

test('to delete a file that setup could read is a change too', () => {
  expect(attempt(INSTALLS, {}, [], ['harness/requirements.txt'])).toThrow('with the network');
});

test.each([
  ["a program's source and its command", PLAIN, { 'agent.py': 'pass', 'harness.json': { run: 'true', maxCalls: 9 } }],
  ['instructions beside a setup', INSTALLS, { 'AGENTS.md': 'New.' }],
  ['the order of the variables', INSTALLS, { 'harness.json': { ...INSTALLS, env: { B: '2', A: '1' } } }],
  ["a preset's instructions and skills", PRESET, { 'AGENTS.md': 'New.', 'skills/lint/run.sh': '#!/bin/sh' }],
])('%s may change', (_, manifest, change) => {
  expect(attempt(manifest, change)).not.toThrow();
});

test('the proposer is told the bounds that will be applied', () => {
  expect(boundsText(parentOf(PLAIN), {})).not.toContain('only these');
  const text = boundsText(parentOf(INSTALLS), { mayChange: ['harness/agent.py', 'env'] });
  expect(text).toMatch(/"setup", "model".*only these: .md files that "setup" does not name; agent.py\./);
});
