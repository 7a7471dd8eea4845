// What `checkout --standalone` adds to a harness, so that it runs with no package installed.
import { readFile } from 'node:fs/promises';
import { engineNumbered, filesOf } from '../../sandbox/engines.ts';
import type { FileToWrite } from './folders.ts';
import { packagePath } from './package.ts';

/** It makes index.js a module inside any project, and lets a project depend on the folder by its path. */
const MANIFEST = { private: true, type: 'module', exports: { types: './index.d.ts', default: './index.js' } };

/** The typechecker stays behind, and so does Python, which is several times the size of the rest, unless it is wanted. */
export async function standaloneFiles(engine: number, withPython: boolean): Promise<FileToWrite[]> {
  const { solver, testers } = engineNumbered(engine, 'This tree');
  const { python, ...others } = testers;
  const isolates = [solver, ...Object.values(others), ...(python && withPython ? [python] : [])];
  const built = ['index.js', 'index.d.ts', 'runtime/solve.js', 'runtime/NOTICES.txt'];
  if (withPython) built.push('runtime/NOTICES-PYTHON.txt');
  const copy = async (from: string, path: string): Promise<FileToWrite> => ({
    path,
    contents: await readFile(packagePath(`dist/${from}`)),
  });
  return Promise.all([
    { path: 'package.json', contents: `${JSON.stringify(MANIFEST, undefined, 2)}\n` },
    ...built.map((path) => copy(`standalone/${path}`, path)),
    ...[...new Set(isolates.flatMap(filesOf))].map((path) => copy(path, `runtime/${path}`)),
  ]);
}
