import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../files/package.ts';

const ENTRIES = { petri: packagePath('cli/exports/index.ts'), 'petri/harness': packagePath('cli/exports/harness.ts') };

/** Each name that a file exports, with the example in the comment above its declaration. */
function examplesIn(path) {
  const source = readFileSync(path, 'utf8');
  const declared = source.matchAll(
    /(\/\*\*(?:(?!\*\/).)*\*\/\n)?^export (?:async )?(?:function|class|const|interface|type) (\w+)/gms,
  );
  const found = new Map(
    [...declared].map(([, comment = '', name]) => [
      name,
      /@example(.*)\*\//s
        .exec(comment)?.[1]
        .replace(/^ \*|```(ts)?/gm, '')
        .trim(),
    ]),
  );
  for (const [, names, from] of source.matchAll(/^export (?:type )?(?:\*|\{([^}]*)\}) from '(.*)';/gm)) {
    const theirs = examplesIn(join(dirname(path), from));
    for (const name of names?.match(/\b(?!type\b)\w+/g) ?? theirs.keys()) found.set(name, theirs.get(name));
  }
  return found;
}

const EXPORTS = Object.entries(ENTRIES).map(([entry, path]) => [entry, examplesIn(path)]);

/** What a one-line example may take as given. */
const GIVEN = `declare const client: import('petri').PetriClient;
declare const owner: import('petri').Owner;
declare const signer: import('petri').Signer;
declare const idea: import('petri').Idea;
declare const files: import('petri').SourceFile[];
declare const request: import('petri').PrepareRequest;
declare const prepared: import('petri').Prepared;
declare const harness: import('petri/harness').Harness;
`;

test.each(EXPORTS)('every export of %s has an example', async (entry, examples) => {
  expect([...examples.keys()]).toEqual(expect.arrayContaining(Object.keys(await import(ENTRIES[entry]))));
  expect([...examples].filter(([, example]) => !example).map(([name]) => name)).toEqual([]);
});

test('every example passes strict TypeScript', () => {
  const dir = mkdtempSync(join(tmpdir(), 'petri-examples-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const [entry, examples] of EXPORTS) {
    const imports = `import { ${[...examples.keys()]} } from '${entry}';`;
    for (const [name, example] of examples)
      writeFileSync(join(dir, `${name}.mts`), example.startsWith('import') ? example : `${imports}\n${example}`);
  }
  writeFileSync(join(dir, 'given.d.ts'), GIVEN);
  writeFileSync(join(dir, 'wrong.mts'), "import { openOwner } from 'petri';\nopenOwner({ maxUsd: 'five' });");
  const compilerOptions = {
    paths: Object.fromEntries(Object.entries(ENTRIES).map(([entry, path]) => [entry, [path]])),
    typeRoots: [packagePath('node_modules/@types')],
    verbatimModuleSyntax: false,
  };
  const settings = { extends: packagePath('tsconfig.json'), compilerOptions, include: ['.'], exclude: [] };
  writeFileSync(join(dir, 'tsconfig.json'), JSON.stringify(settings));
  const tsc = packagePath('node_modules/typescript/bin/tsc');
  const { stdout } = spawnSync(process.execPath, [tsc, '-p', '.'], { cwd: dir, encoding: 'utf8' });
  expect(stdout.trim().split('\n')).toEqual([expect.stringMatching(/^wrong\.mts.*TS2322/)]);
}, 300_000);
