import { send } from '../host.ts';
import { isObject } from '../world/kinds.ts';
import { type Progress, TestContext } from './context.ts';
import { createMocks } from './mock.ts';
import { type Body, type HookKind, invoke, type Options, Scope, settings, within } from './scope.ts';
import { lacking, unsupported } from './unsupported.ts';

interface Declared {
  name: string;
  options: Options;
  body: Body | undefined;
}

const root = new Scope('', undefined, {});
/** The suite or test whose body is on the stack. */
let entered: Scope | undefined;
/** The suite or test whose async body is under way. */
let running = root;
let fileEnded = false;
const suites = new WeakSet<Scope>();

/** Where `test`, `describe` and the hooks add things. After an `await`, the file's own top level is the likelier caller. */
const current = (): Scope => entered ?? (fileEnded ? running : root);

function enter(scope: Scope, body: Body, context: object): Promise<void> {
  const outer = entered;
  entered = scope;
  const work = invoke(body, context);
  entered = outer;
  return work;
}

function declared(args: unknown[], preset: Options | undefined): Declared {
  const body = args.find((arg): arg is Body => typeof arg === 'function');
  const options = { ...args.find(isObject), ...preset };
  if (settings.runSkipped) options.skip = false;
  if ('expectFailure' in options) unsupported('the option expectFailure');
  return { name: typeof args[0] === 'string' ? args[0] : body?.name || '<anonymous>', options, body };
}

async function runTest(parent: Scope, { name, options, body }: Declared): Promise<void> {
  const scope = new Scope(name, parent, options);
  const progress: Progress = { planned: options.plan, counted: 0 };
  const context = new TestContext(scope, progress, (args) => addTest(scope, declared(args, undefined)));
  if (parent.hooks.before.length > 0) await parent.open();
  send('started', scope.fullName.slice(0, 300));
  if (body) {
    const outer = running;
    running = scope;
    try {
      for (const hook of parent.around('beforeEach')) await invoke(hook, context);
      await within(options.timeout, enter(scope, body, context));
      const { planned = progress.counted, counted } = progress;
      if (planned !== counted) throw new Error(`The test planned ${planned} assertions and made ${counted}.`);
    } catch (error) {
      scope.fail(error);
    }
    await scope.close(context);
    for (const hook of parent.around('afterEach')) await scope.guard(() => invoke(hook, context));
    progress.mocks?.reset();
    running = outer;
  }
  send('finished');
}

function addTest(parent: Scope, test: Declared): Promise<void> {
  if (test.options.skip) {
    send('skipped');
    return Promise.resolve();
  }
  send('registered');
  const finished = parent.enqueue(() => runTest(parent, test));
  // A suite's tests wait for its body to end, so the body cannot wait for them.
  return suites.has(parent) ? Promise.resolve() : finished;
}

function addSuite(parent: Scope, { name, options, body }: Declared): Promise<void> {
  // As in Node, a skipped suite's body does not run, so it counts as one test.
  if (options.skip) send('skipped');
  if (!body || options.skip) return Promise.resolve();
  const scope = new Scope(name, parent, options);
  const turn = Promise.withResolvers<void>();
  void scope.enqueue(() => turn.promise);
  suites.add(scope);

  // An async body is kept until its turn, when whatever it declares after an `await` can only be its own.
  const declare = (): Promise<void> => scope.guard(() => enter(scope, body, { name }));
  const declaring = Object.getPrototypeOf(body) === Function.prototype ? declare() : undefined;
  const finished = parent.enqueue(async () => {
    await parent.open();
    const outer = running;
    running = scope;
    await (declaring ?? declare());
    turn.resolve();
    await scope.close({ name });
    running = outer;
  });
  return suites.has(parent) ? Promise.resolve() : finished;
}

function declarer(add: typeof addTest): (...args: unknown[]) => Promise<void> {
  const variant =
    (preset?: Options) =>
    (...args: unknown[]): Promise<void> =>
      add(current(), declared(args, preset));
  // As in Node without `--test-only`, `only` changes nothing.
  return Object.assign(variant(), { skip: variant({ skip: true }), todo: variant({ todo: true }), only: variant() });
}

const hook =
  (kind: HookKind) =>
  (body: Body): void =>
    void current().hooks[kind].push(body);

const test = declarer(addTest);
const suite = declarer(addSuite);
const mock = createMocks();

export const nodeTest = Object.assign(test, {
  test,
  it: test,
  suite,
  describe: suite,
  before: hook('before'),
  after: hook('after'),
  beforeEach: hook('beforeEach'),
  afterEach: hook('afterEach'),
  mock,
  ...lacking('node:test', ['assert', 'run', 'snapshot']),
});

/** Called when the test file has reached its end. The run has ended once its tests and hooks have too. */
export async function finishFile(): Promise<void> {
  fileEnded = true;
  await root.close({});
  send('ended');
}
