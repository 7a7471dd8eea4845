// Jest's own verdicts. Each of these was also run under Jest 29.7.

/** Matcher calls that hold, and so fail with `.not` at the `#`. */
export const HOLDING = [
  'expect(NaN)#.toBe(NaN)',
  'expect({ a: [1, , 2], b: undefined })#.toEqual({ a: [1, undefined, 2] })',
  'expect(new (class A { x = 1; })())#.toEqual({ x: 1 })',
  'expect(new Set([[1], 2]))#.toEqual(new Set([2, [1]]))',
  'expect(new Map([[{ k: 1 }, [2]]]))#.toEqual(new Map([[{ k: 1 }, [2]]]))',
  "expect([new Date(5), /a/g, new TypeError('m'), Uint8Array.of(1)])#.toEqual([new Date(5), /a/g, new Error('m'), Uint8Array.of(1)])",
  'const a = {}, b = {}; a.a = a; b.a = b; expect(a)#.toStrictEqual(b)',
  'expect({ a: { b: 1, c: 2 }, d: [{ e: 1, f: 2 }] })#.toMatchObject({ a: { b: 1 }, d: [{ e: 1 }] })',
  "expect(new Error('m'))#.toMatchObject({ message: 'm' })",
  'expect(0.1 + 0.2)#.toBeCloseTo(0.3, 10)',
  'expect(1.004)#.toBeCloseTo(1)',
  'expect(2n)#.toBeGreaterThan(1)',
  'expect(2)#.toBeGreaterThanOrEqual(2)',
  'expect(1)#.toBeLessThan(2)',
  'expect(2)#.toBeLessThanOrEqual(2)',
  'expect(null)#.toBeDefined()',
  'expect()#.toBeUndefined()',
  'expect(null)#.toBeNull()',
  'expect(NaN)#.toBeNaN()',
  'expect([])#.toBeTruthy()',
  "expect('')#.toBeFalsy()",
  'expect(new RangeError())#.toBeInstanceOf(Error)',
  "expect('abc')#.toMatch(/b/)",
  "expect('a.c')#.toMatch('.')",
  "expect('abc')#.toContain('bc')",
  'expect(new Set([1]))#.toContain(1)',
  'expect([{ a: 1 }])#.toContainEqual({ a: 1 })',
  "expect('ab')#.toHaveLength(2)",
  "expect({ a: [{ b: 0 }] })#.toHaveProperty('a[0].b', 0)",
  "expect({ 'a.b': undefined })#.toHaveProperty(['a.b'])",
  "expect(() => { throw 'text'; })#.toThrow('ex')",
  'expect(() => null.x)#.toThrowError(TypeError)',
  "expect(() => { throw new RangeError('m'); })#.toThrow(new Error('m'))",
  "expect(() => { throw new Error('abc'); })#.toThrow(/^a/)",
  'expect(() => { throw Object.assign(new Error(), { code: 1 }); })#.toThrow(expect.objectContaining({ code: 1 }))',
  'expect(() => expect(1).toBe(2)).toThrow(); expect(1)#.toBe(1)',
  'await expect(Promise.resolve([1])).resolves#.toEqual([1])',
  "await expect(Promise.reject(new Error('m'))).rejects#.toThrow('m')",
  'await expect(async () => { throw 1; }).rejects#.toBe(1)',
  "expect([1, 'a', {}, [3, 4]])#.toEqual([expect.any(Number), expect.stringMatching(/a/), expect.anything(), expect.arrayContaining([4])])",
  "expect({ a: 0.301, b: 'x' })#.toEqual({ a: expect.closeTo(0.3), b: expect.not.stringContaining('y') })",
  "expect.extend({ toBeOdd: (n) => ({ pass: n % 2 === 1, message: () => 'odd' }) }); expect([3]).toEqual([expect.toBeOdd()]); expect(1)#.toBeOdd()",
  'const m = jest.fn(); m(1, [2]); m(3); expect(m)#.toHaveBeenCalledWith(1, [2])',
  'const m = jest.fn(); m(1); m(2); expect(m).toBeCalled(); expect(m).nthCalledWith(1, 1); expect(m).toHaveBeenLastCalledWith(2); expect(m)#.toHaveBeenCalledTimes(2)',
  'const m = jest.fn((n) => n).mockReturnValueOnce(7); expect([m(1), m(2)]).toEqual([7, 2]); expect(m)#.toHaveLastReturnedWith(2)',
  'const m = jest.fn().mockResolvedValue(1).mockRejectedValueOnce(2); await expect(m()).rejects.toBe(2); expect(await m())#.toBe(1)',
  'const m = jest.fn(); m(1); expect(m.mock.lastCall).toEqual([1]); m.mockClear(); expect(m.mock.calls)#.toEqual([])',
  "const o = { g: () => 1 }; const s = jest.spyOn(o, 'g').mockReturnValue(2); const during = o.g(); s.mockRestore(); expect([during, o.g()])#.toEqual([2, 1])",
  "jest.spyOn(Math, 'random').mockReturnValue(2); const n = Math.random(); jest.restoreAllMocks(); expect([n, Math.random() < 1])#.toEqual([2, true])",
];

/** Each of these fails. */
export const FAILING = [
  'expect(0).toEqual(-0)',
  "expect([1]).toEqual(['1'])",
  'expect([]).toEqual({})',
  'expect([1, 2]).toEqual([1])',
  'expect({ a: 1, b: null }).toEqual({ a: 1 })',
  'expect({ a: undefined }).toStrictEqual({})',
  'expect([, 1]).toStrictEqual([undefined, 1])',
  'expect(new (class A {})()).toStrictEqual({})',
  "expect(new Error('a')).toEqual(new Error('b'))",
  'expect(new Map([[1, 2]])).toEqual(new Map([[1, 3]]))',
  'expect([1].values()).toEqual([2].values())',
  'expect({ a: [1, 2] }).toMatchObject({ a: [1] })',
  'expect({}).toMatchObject({ a: undefined })',
  'expect(1.006).toBeCloseTo(1)',
  "expect('1').not.toBeGreaterThan(2)",
  'expect(undefined).not.toMatch(/a/)',
  'expect(null).not.toContain(1)',
  'expect([{}]).toContain({})',
  'expect(1).not.toThrow()',
  "expect(() => { throw new Error('ab'); }).toThrow(new Error('a'))",
  'expect(() => {}).not.toHaveBeenCalled()',
  'await expect(1).resolves.toBe(1)',
  'await expect(Promise.reject(1)).resolves.not.toBe(2)',
  'await expect(Promise.resolve(1)).rejects.not.toBe(2)',
  'expect.assertions(2); expect(1).toBe(1)',
  'expect.hasAssertions()',
];

/** Whole files, each with its outcome and what it logs. */
export const FILES = {
  'hooks around blocks and tests': [
    `beforeAll(() => log('all')); afterAll(() => log('end')); beforeEach(() => log('b')); afterEach(() => log('a'));
    test('1', () => log(1));
    describe('d', () => { log('collect'); beforeAll(() => log('d')); test('2', () => log(2)); beforeEach(() => log('db')); afterEach(() => log('da')); });
    describe.skip('s', () => { beforeAll(() => log('never')); test('3', () => log(3)); });`,
    'pass',
    'collect all b 1 a d b db 2 da a end',
  ],
  'a failure, which does not stop the rest': [
    "afterEach(() => log('a')); test('1', () => { throw 1; }); test('2', () => log(2));",
    'fail',
    'a 2 a',
  ],
  'done, and a returned promise': [
    "test('1', (done) => { setTimeout(() => { log(1); done(); }, 9); }); it('2', () => Promise.resolve(2).then(log));",
    'pass',
    '1 2',
  ],
  'done with an error': ["test('1', (done) => done(new Error('e')));", 'fail', ''],
  'a timeout': ["test('1', () => new Promise((r) => setTimeout(r, 99)), 9); test('2', () => log(2));", 'fail', '2'],
  'a hook that fails': ["beforeEach(() => { throw 1; }); test('1', () => log(1));", 'fail', ''],
  only: ["test('1', () => log(1)); describe.only('d', () => test('2', () => log(2))); test.todo('3');", 'pass', '2'],
  failing: ["test.failing('1', () => expect(1).toBe(2));", 'pass', ''],
  'failing, which passes': ["test.failing('1', () => {});", 'fail', ''],
  each: [
    `test.each([[1, 2], [3, 4]])('%i', (a, b) => log(a + b)); describe.each(['x'])('%s', (s) => it('t', () => log(s)));
    test.each\`
      a | b
      \${5} | \${6}\`('$a', ({ a, b }) => log(a * b));
    test.each([8])('done', (n, done) => { log(n); done(); });`,
    'pass',
    '3 7 x 30 8',
  ],
  'an interval that is left running': ["test('1', () => { setInterval(() => {}, 1); });", 'pass', ''],
  'fake timers': [
    `test('1', async () => {
      jest.useFakeTimers({ now: 1000 });
      setTimeout(() => log(Date.now()), 50); const id = setInterval(() => log('i'), 30); setTimeout(() => log('zero'));
      jest.advanceTimersByTime(0); log(jest.getTimerCount()); jest.advanceTimersByTime(60); clearInterval(id);
      jest.setSystemTime(new Date(5000)); setTimeout(() => { log(+new Date()); setTimeout(() => log('next'), 1); }, 5);
      jest.runOnlyPendingTimers(); log('pending'); jest.runAllTimers();
      (async () => { for (const n of [1, 2]) { await new Promise((r) => setTimeout(r, 10)); log(n); } })();
      await jest.advanceTimersByTimeAsync(20);
      jest.useRealTimers(); await new Promise((r) => setTimeout(r, 1)); log(Date.now() > 1e12);
    });`,
    'pass',
    'zero 2 i 1050 i 5005 pending next 1 2 true',
  ],
};
