import { posix } from 'node:path';
import ts from 'engine1-typescript';

/** A folder may import only from itself and from the folders before it. */
export const FOLDERS: string[] = ['harness', 'schema', 'tree', 'sandbox', 'bench', 'fixtures', 'worker', 'cli'];

const WEB_STANDARD = ['schema', 'tree', 'sandbox', 'bench'];
const EXEMPT = /\.test\.ts$|\/testing\/|^fixtures\/proposals\//;

function objection(path: string, specifier: string): string | undefined {
  const [folder = ''] = path.split('/');
  if (folder === 'harness') return /^\.\/[\w-]+\.js$/.test(specifier) ? undefined : 'a harness imports only siblings';
  if (/^(node|cloudflare):/.test(specifier) && WEB_STANDARD.includes(folder)) {
    return `${folder}/ uses web-standard APIs alone`;
  }
  if (!specifier.startsWith('.')) return undefined;
  const [target = ''] = posix.join(posix.dirname(path), specifier).split('/');
  if (target === 'dist' || target === 'package.json') return undefined;
  const rank = FOLDERS.indexOf(target);
  return rank >= 0 && rank <= FOLDERS.indexOf(folder) ? undefined : `${folder}/ may not import from ${target}/`;
}

/** The imports in one source file that point the wrong way. */
export function importProblems(path: string, source: string): string[] {
  if (EXEMPT.test(path)) return [];
  return ts.preProcessFile(source).importedFiles.flatMap(({ fileName }) => {
    const why = objection(path, fileName);
    return why ? [`${path} imports ${fileName}: ${why}`] : [];
  });
}
