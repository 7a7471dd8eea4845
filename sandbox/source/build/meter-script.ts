import { type Function as FunctionNode, type Node, parse } from 'acorn';
import { ancestor } from 'acorn-walk';

/** What a function costs beyond its one unit, by its name: an expression over its `arguments`. */
export type Surcharges = Record<string, string>;

/** No string that a library builds up piece by piece may be longer. */
const MAX_TEXT = 2 ** 21;

const isFunction = (node: Node): boolean => node.type.includes('Function');

/**
 * Turns a bundled library into a factory for private copies of it that count their own work: one unit for each call
 * and each turn of a loop. A copy calls `stop` when its work or its depth runs out. A new copy has no cache, so its
 * count is the same whatever ran before.
 */
export function meterScript(body: string, surcharges: Surcharges = {}): string {
  const edits: { at: number; text: string; order: number }[] = [];
  // At one position, what closes comes before what opens; inner nodes close first and open last.
  const wrap = (start: number, end: number, before: string, after: string, nesting: number): void => {
    edits.push({ at: start, text: before, order: nesting }, { at: end, text: after, order: -nesting });
  };
  const callers = new Set<Node | undefined>();
  const unmatched = new Set(Object.keys(surcharges));

  const call = (_node: Node, _state: unknown, path: Node[]): void => void callers.add(path.findLast(isFunction));
  const loop = ({ body }: { body: Node }, _state: unknown, path: Node[]): void =>
    wrap(body.start, body.end, '{if(--$work<0)$stop();', '}', path.length);
  const fn = (node: FunctionNode, _state: unknown, path: Node[]): void => {
    const name = node.id?.name ?? '';
    const cost = Object.hasOwn(surcharges, name) ? surcharges[name] : undefined;
    unmatched.delete(name);
    if (node.generator || !(callers.has(node) || cost)) return;
    const enter = `if(($work-=${cost ? `1+(${cost})` : 1})<0||--$depth<0)$stop();try{`;
    const leave = '}finally{$depth++}';
    const { start, end } = node.body;
    if (node.expression) wrap(start, end, `{${enter}return `, `${leave}}`, path.length);
    else wrap(start + 1, end - 1, enter, leave, path.length);
  };

  ancestor(parse(body, { ecmaVersion: 2024, allowReturnOutsideFunction: true, preserveParens: true }), {
    CallExpression: call,
    NewExpression: call,
    Function: fn,
    ForStatement: loop,
    ForInStatement: loop,
    ForOfStatement: loop,
    WhileStatement: loop,
    DoWhileStatement: loop,
    AssignmentExpression(node, _state, path) {
      if (node.operator === '+=') wrap(node.start, node.end, ' $short(', ')', path.length);
    },
  });
  if (unmatched.size > 0) throw new Error(`No function to meter is called ${[...unmatched].join(' or ')}.`);

  let copied = 0;
  const pieces = edits
    .sort((a, b) => a.at - b.at || a.order - b.order)
    .map(({ at, text }) => {
      const piece = body.slice(copied, at) + text;
      copied = at;
      return piece;
    });
  const short = `function $short(v){if(typeof v==='string'&&v.length>${MAX_TEXT}){$work=-1;$stop()}return v}`;
  const library = `(function(){${pieces.join('')}${body.slice(copied)}})()`;
  const reset = 'reset(work,depth,stop){$work=work;$depth=depth;$stop=stop}';
  return `export default function($work,$depth,$stop){'use strict';${short}return{library:${library},workLeft:()=>$work,${reset}}}`;
}
