// `describe`, `test` and the hooks.
import type { HookKind } from '../test/scope.ts';
import { unsupported } from '../test/unsupported.ts';
import { isObject } from '../world/kinds.ts';
import { rowsOf, titleOf } from './each.ts';
import { type JestStep, type Marks, newBlock, root, seen } from './runner.ts';

type Declare = (marks: Marks, name: string, body: JestStep['body'] | undefined, timeout: number | undefined) => void;

let current = root;

function place(marks: Marks, name: string): { name: string; marks: Marks } {
  if (seen.running) throw new Error('A test cannot be declared inside another.');
  Object.assign(seen, marks);
  return { name: current.name ? `${current.name} > ${name}` : name, marks: { ...current.marks, ...marks } };
}

const addTest: Declare = (marks, name, body, timeout) => {
  current.children.push({ ...place(body ? marks : { todo: true }, name), body: body ?? (() => {}), timeout });
};

const addBlock: Declare = (marks, name, body) => {
  const outer = current;
  const placed = place(marks, name);
  current = newBlock(placed.name, placed.marks);
  outer.children.push(current);
  try {
    // What an async body declares after an `await` would land in the wrong block, or never.
    if (body?.() instanceof Promise) unsupported('an async describe');
  } finally {
    current = outer;
  }
};

/** Takes Jest's `(name, body, timeout)` and Vitest's `(name, options, body)`. */
function declareWith(
  add: Declare,
  marks: Marks,
  name: string,
  rest: unknown[],
  wrap = (body: JestStep['body']) => body,
): void {
  const body = rest.find((it): it is JestStep['body'] => typeof it === 'function');
  if (body && rest.length === 1) {
    add(marks, name, wrap(body), undefined);
    return;
  }
  const { timeout = rest.find((it) => typeof it === 'number'), skip, only, todo, fails } = Object(rest.find(isObject));
  const given = Object.entries({ skip, only, todo, failing: fails }).filter(([, on]) => on);
  add({ ...marks, ...Object.fromEntries(given) }, name, body && wrap(body), timeout);
}

const nameOf = (name: unknown): string => (typeof name === 'function' ? name.name : String(name));

function declarer(add: Declare, marks: Marks): object {
  const declare = (name: unknown, ...rest: unknown[]): void => declareWith(add, marks, nameOf(name), rest);
  const each =
    (spread: boolean) =>
    (table: unknown, ...cells: unknown[]) =>
    (name: unknown, ...rest: unknown[]): void => {
      for (const [index, row] of rowsOf(table, cells).entries()) {
        const args = spread || row.length === 1 ? row : [row];
        // A parameter beyond the row's is `done`.
        declareWith(add, marks, titleOf(nameOf(name), row, index), rest, (body) =>
          add === addTest && body.length > args.length ? (done) => body(...args, done) : () => body(...args),
        );
      }
    };
  const marked = (more: Marks): object => declarer(add, { ...marks, ...more });
  const modifiers = {
    get skip() {
      return marked({ skip: true });
    },
    get only() {
      return marked({ only: true });
    },
    get todo() {
      return marked({ todo: true });
    },
    get failing() {
      return marked({ failing: true });
    },
    get fails() {
      return marked({ failing: true });
    },
    get concurrent() {
      return declare;
    },
    get sequential() {
      return declare;
    },
    skipIf: (condition: unknown) => (condition ? marked({ todo: true }) : declare),
    runIf: (condition: unknown) => (condition ? declare : marked({ todo: true })),
    each: each(true),
    for: each(false),
    extend: () => unsupported('test.extend'),
  };
  return Object.defineProperties(declare, Object.getOwnPropertyDescriptors(modifiers));
}

const hook =
  (kind: HookKind) =>
  (body: JestStep['body'], timeout?: number): void =>
    void current.hooks[kind].push({ body, timeout });

const test = declarer(addTest, {});
const xtest = declarer(addTest, { x: true });
const describe = declarer(addBlock, {});

export const declarers = {
  describe,
  suite: describe,
  xdescribe: declarer(addBlock, { x: true }),
  fdescribe: declarer(addBlock, { only: true }),
  test,
  it: test,
  xtest,
  xit: xtest,
  fit: declarer(addTest, { only: true }),
  beforeAll: hook('before'),
  afterAll: hook('after'),
  beforeEach: hook('beforeEach'),
  afterEach: hook('afterEach'),
};
