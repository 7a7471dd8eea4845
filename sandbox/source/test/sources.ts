// Turns a task's and a solution's files into what QuickJS evaluates.
import type { Transform } from 'sucrase';
import { transpile } from '../metered/transpile.ts';
import { watchAwaits } from './awaits.ts';
import { isTypeScript, quoted } from './paths.ts';
import { withoutShebang, wrapCommonJs, wrapModuleTest, wrapScriptTest, wrapTestCommonJs } from './wrappers.ts';

export type ScriptFormat = 'module' | 'script' | 'jest';

/** `fuel` is what making it cost. Every run pays that, so its fuel is the same wherever it stands in a job. */
export type Source = { fuel: number } & (
  | { kind: 'module' | 'commonjs' | 'json'; code: string }
  | { kind: 'broken'; error: string }
);

/** What one step of the transpiler costs, and what it costs to start it. */
const FUEL_A_STEP = 4;
const TRANSPILER_FUEL = 10_000;

const STRICT = '"use strict";';

function toJavaScript(path: string, text: string, kind: 'module' | 'commonjs'): Source {
  if (path.endsWith('.json')) return { kind: 'json', code: text.replace(/^\ufeff/, ''), fuel: text.length };
  const transforms: Transform[] = isTypeScript(path) ? ['typescript'] : [];
  if (kind === 'commonjs') transforms.push('imports');
  if (transforms.length === 0) return { kind, code: text, fuel: text.length };

  const source = withoutShebang(text).replace(/^\ufeff/, '');
  const result = transpile(source, transforms);
  const fuel = text.length + TRANSPILER_FUEL + result.work * FUEL_A_STEP;
  if ('error' in result) return { kind: 'broken', error: `SyntaxError in ${quoted(path)}: ${result.error}`, fuel };
  // A file that was CommonJS already keeps its own mode, and with it any implicit globals.
  return { kind, code: result.code === STRICT + source ? source : result.code, fuel };
}

/** In a Jest task, as under Babel, every module becomes CommonJS. */
export function solutionSource(format: ScriptFormat, path: string, text: string): Source {
  if (format !== 'jest') return toJavaScript(path, text, 'module');
  if (!/\.([cm]?[jt]s|json)$/.test(path)) return { kind: 'broken', error: `${quoted(path)} is not code.`, fuel: 0 };
  const source = toJavaScript(path, text, 'commonjs');
  return source.kind === 'commonjs' ? { ...source, code: wrapCommonJs(source.code) } : source;
}

/** A test file, or with `role` as `support` a file that one imports. */
export function testSource(
  format: ScriptFormat,
  role: 'test' | 'support',
  path: string,
  text: string,
  limit: number,
): Source {
  if (role === 'support' && !/\.([cm]?[jt]s|json)$/.test(path))
    return { kind: 'broken', error: `${quoted(path)} is not code.`, fuel: 0 };
  const isScript = format === 'script' && role === 'test';
  const source = toJavaScript(path, text, format === 'module' || isScript ? 'module' : 'commonjs');
  if (source.kind === 'broken' || source.kind === 'json') return source;

  const watched = watchAwaits(source.code, format, limit);
  const fuel = source.fuel + watched.fuel;
  if (format === 'module') return { kind: 'module', code: wrapModuleTest(watched.source), fuel };
  const code = isScript
    ? wrapScriptTest(watched.source)
    : wrapTestCommonJs(watched.source, { awaits: role === 'test' });
  return { kind: 'commonjs', code, fuel };
}
