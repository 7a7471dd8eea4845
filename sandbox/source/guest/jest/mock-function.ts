export type Implementation = (...args: unknown[]) => unknown;

export interface Recorded {
  calls: unknown[][];
  results: { type: 'return' | 'throw' | 'incomplete'; value: unknown }[];
  contexts: unknown[];
  instances: unknown[];
  invocationCallOrder: number[];
}

interface State {
  record: Recorded;
  name: string;
  usual: Implementation | undefined;
  once: Implementation[];
  undo: (() => void) | undefined;
}

const states = new Map<unknown, State>();
let callsSoFar = 0;

const emptyRecord = (): Recorded => ({ calls: [], results: [], contexts: [], instances: [], invocationCallOrder: [] });

/** Only a real mock has one, whatever properties a value has. */
export const recordOf = (value: unknown): Recorded | undefined => states.get(value)?.record;

function stateOf(mock: unknown): State {
  const state = states.get(mock);
  if (!state) throw new TypeError('This is not a mock function.');
  return state;
}

function clear(state: State): void {
  state.record = emptyRecord();
}

function reset(state: State): void {
  Object.assign(state, { record: emptyRecord(), usual: undefined, once: [] });
}

function restore(state: State): void {
  reset(state);
  state.undo?.();
  state.undo = undefined;
}

export const allMocks = {
  clear: (): void => states.forEach(clear),
  reset: (): void => states.forEach(reset),
  /** The newest first, so that a spy on a spy leaves the original. */
  restore: (): void =>
    [...states.values()]
      .filter(({ undo }) => undo)
      .reverse()
      .forEach(restore),
};

const chained = <T>(change: (state: State, argument: T) => unknown) =>
  function (this: unknown, argument: T): unknown {
    change(stateOf(this), argument);
    return this;
  };

const BEHAVIOURS: Record<string, (given: Implementation) => Implementation> = {
  mockImplementation: (given) => given,
  mockReturnValue: (given) => () => given,
  mockResolvedValue: (given) => () => Promise.resolve(given),
  mockRejectedValue: (given) => () => Promise.reject(given),
};

/** Every mock inherits from this. */
export const MOCK_METHODS: object = {
  __proto__: Function.prototype,
  get mock(): object {
    const { record } = stateOf(this);
    return { ...record, lastCall: record.calls.at(-1) };
  },
  mockClear: chained(clear),
  mockReset: chained(reset),
  mockRestore: chained(restore),
  mockName: chained((state, name: string) => Object.assign(state, { name })),
  mockReturnThis: chained((state) => {
    state.usual = function (this: unknown) {
      return this;
    };
  }),
  getMockName(): string {
    return stateOf(this).name;
  },
  getMockImplementation(): unknown {
    return stateOf(this).usual;
  },
};
for (const [name, make] of Object.entries(BEHAVIOURS)) {
  Object.assign(MOCK_METHODS, {
    [name]: chained((state, given: Implementation) => Object.assign(state, { usual: make(given) })),
    [`${name}Once`]: chained((state, given: Implementation) => state.once.push(make(given))),
  });
}

/** `jest.fn`. A spy also has something to undo. */
export function mockFunction(usual?: Implementation, undo?: () => void): Implementation {
  const state: State = { record: emptyRecord(), name: 'jest.fn()', usual, once: [], undo };
  function mock(this: unknown, ...args: unknown[]): unknown {
    const { record } = state;
    const result: Recorded['results'][number] = { type: 'incomplete', value: undefined };
    record.calls.push(args);
    record.results.push(result);
    record.contexts.push(this);
    record.instances.push(this);
    record.invocationCallOrder.push(++callsSoFar);
    const chosen = state.once.shift() ?? state.usual;
    try {
      const constructs = new.target !== undefined && chosen?.prototype;
      result.value = chosen && (constructs ? Reflect.construct(chosen, args) : Reflect.apply(chosen, this, args));
      result.type = 'return';
      return result.value;
    } catch (error) {
      Object.assign(result, { type: 'throw', value: error });
      throw error;
    }
  }
  states.set(mock, state);
  Object.defineProperty(mock, 'length', { value: usual?.length ?? 0 });
  return Object.setPrototypeOf(mock, MOCK_METHODS);
}
