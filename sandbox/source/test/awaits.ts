import acorn from 'metered:acorn';
import { counted } from '../metered/work.ts';

/** What one step of the host's parser costs, and what it costs to make a copy of the parser. */
const FUEL_A_STEP = 4;
const PARSER_FUEL = 100_000;

/**
 * Routes what a test waits for through `$petriAwait`, which tells the host while it waits. Otherwise a promise that
 * never settles would skip the rest of an async function, and the file would seem to have reached its end. Under
 * `node:test`, counting the tests that finish does this job. It does under Jest too, where only `.then` is routed.
 */
export function watchAwaits(
  source: string,
  format: 'module' | 'script' | 'jest',
  fuel: number,
): { source: string; fuel: number } {
  const awaits = format !== 'jest';
  if (!(awaits ? /\bawait\b|\.then\b/ : /\.then\b/).test(source) || /['"]node:test['"]/.test(source))
    return { source, fuel: 0 };
  const parsed = counted(acorn, Math.ceil(fuel / FUEL_A_STEP) + PARSER_FUEL, ({ parse, simple }) => {
    const edits: [at: number, text: string][] = [];
    const watch = ({ start, end }: { start: number; end: number }, how: string): void => {
      edits.push([start, ` $petriAwait.${how}(`], [end, ')']);
    };
    try {
      simple(
        parse(source, {
          ecmaVersion: 2026,
          sourceType: format === 'module' ? 'module' : 'script',
          allowReturnOutsideFunction: format !== 'module',
          allowAwaitOutsideFunction: format !== 'script',
          preserveParens: true,
        }),
        {
          AwaitExpression: ({ argument }) => awaits && watch(argument, 'value'),
          ForOfStatement: (loop) => awaits && loop.await && watch(loop.right, 'values'),
          CallExpression({ callee }) {
            if (callee.type !== 'MemberExpression' || callee.computed || callee.object.type === 'Super') return;
            if (callee.property.type === 'Identifier' && callee.property.name === 'then')
              watch(callee.object, 'thenable');
          },
        },
      );
    } catch (error) {
      // QuickJS reports a syntax error in its own words.
      if (error instanceof SyntaxError) return [];
      throw error;
    }
    return edits;
  });
  if (!('value' in parsed)) return { source, fuel: fuel + 1 };

  // Inner nodes were visited first, and at one position the outer call has to open first.
  const edits = parsed.value.reverse().sort(([a], [b]) => a - b);
  const pieces = edits.map(([at, text], i) => source.slice(edits[i - 1]?.[0] ?? 0, at) + text);
  return {
    source: pieces.join('') + source.slice(edits.at(-1)?.[0] ?? 0),
    fuel: PARSER_FUEL + parsed.work * FUEL_A_STEP,
  };
}
