// What the docs name must exist. The tests in walks.slow.test.ts run what they show.
import { existsSync, globSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { describe, expect, test } from 'vitest';
import { COMMANDS } from '../../cli/commands/index.ts';
import { blocksOf, docText } from '../kits/docs.ts';

const DOCS = ['README.md', ...globSync('docs/*.md')];
const GLOBAL_FLAGS = ['--url', '--tree', '--json', '--help'];

const program = new Command('petri');
for (const register of COMMANDS.flatMap(([, registers]) => registers)) register(program);

const prose = (doc) => docText(doc).replace(/^```.*?^```$/gms, '');
const anchorsOf = (doc) =>
  [...prose(doc).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
const subcommands = (command) => (command.commands.length > 0 ? command.commands.flatMap(subcommands) : [command]);

function unknownParts(line) {
  const words = line.replace(/"[^"]*"/g, '').split(/[\s[\]]+/);
  let command = program;
  while (command.commands.length > 0 && /^[a-z-]+$/.test(words[0] ?? '') && !words[0].startsWith('-')) {
    const name = words.shift();
    command = command.commands.find((candidate) => candidate.name() === name);
    if (!command) return [`${line}: ${name}`];
  }
  const known = [...GLOBAL_FLAGS, ...command.options.map((option) => option.long)];
  return words.filter((word) => /^--\w/.test(word) && !known.includes(word)).map((flag) => `${line}: ${flag}`);
}

describe.each(DOCS)('%s', (doc) => {
  test('links only to files and headings that exist', () => {
    const links = [...prose(doc).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
    const broken = links.filter((link) => {
      const [path, anchor] = link.split('#');
      const target = path ? join(dirname(doc), path) : doc;
      return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  test('names only commands and flags that exist', () => {
    const shown = blocksOf(doc, ['sh', 'text'])
      .join('')
      .replaceAll('\\\n', '')
      .matchAll(/^(?:\w+=\S+ )*(?:npm run -s petri --|petri) (.*)/gm);
    const lines = [...shown, ...prose(doc).matchAll(/`petri ([^`]+)`/g)].map(([, line]) => line);
    expect(lines.flatMap(unknownParts)).toEqual([]);
  });
});

test('the README leads to every page, and the CLI page to every command', () => {
  expect(DOCS.slice(1).filter((doc) => !docText('README.md').includes(`(${doc})`))).toEqual([]);
  expect(
    program.commands.map((command) => command.name()).filter((name) => !docText('docs/cli.md').includes(`\`${name}`)),
  ).toEqual([]);
});

test('every command, argument and option has help', () => {
  const described = subcommands(program).flatMap((command) => [
    command.description(),
    ...[...command.options, ...command.registeredArguments].map((part) => part.description),
  ]);
  expect(described.length).toBeGreaterThan(100);
  expect(described).not.toContain('');
});
