// What the docs name must exist. The tests in guides.slow.test.ts run what they show.
import { existsSync, globSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { describe, expect, test } from 'vitest';
import { COMMANDS } from '../../cli/commands/index.ts';
import { blocksOf, docText, unprinted } from '../kits/docs.ts';

const DOCS = ['README.md', ...globSync('docs/**/*.md')];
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

test('the test of the guides follows every guide', () => {
  const followed = docText('tests/cli/guides.slow.test.ts');
  expect(globSync('docs/guides/*.md').filter((guide) => !followed.includes(`'${guide}'`))).toEqual([]);
});

test('shown output may leave out lines and parts of lines, but may not change a figure or the order', () => {
  const printed = 'n001 05db0d77  accepted\nWhy  It won.\nScore  62.5% (of 16)\n';
  expect(unprinted('n001 c2fe4a73 accepted\n…\nScore … (of 16)', printed)).toEqual([]);
  expect(unprinted('Score  62.6% (of 16)', printed)).toHaveLength(1);
  expect(unprinted('Score  62.5%', printed)).toHaveLength(1);
  expect(unprinted('Why  It won.\nn001 05db0d77  accepted', printed)).toHaveLength(1);
});

test('every command, argument and option has help', () => {
  const described = subcommands(program).flatMap((command) => [
    command.description(),
    ...[...command.options, ...command.registeredArguments].map((part) => part.description),
  ]);
  expect(described.length).toBeGreaterThan(100);
  expect(described).not.toContain('');
});
