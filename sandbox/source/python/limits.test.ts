import { expect, test } from 'vitest';
import { py, pythonJob } from './testing/jobs.ts';
import { run, sandbox } from './testing/run.ts';
import { RUNAWAYS } from './testing/runaways.ts';

const PROBE = [
  'import time\ndef f(): return [id(object()), time.time(), hash("a"), list({"a", "b", "c"})]',
  "import os\nprint(f(), id([]), os.listdir('/tmp'), os.getcwd())\nassert f",
];

test.each(RUNAWAYS)('$name ends as $outcome, and the next run is unaffected', async (runaway) => {
  const before = await run(...PROBE);
  const { outcome, output, fuel } = await run(runaway.solution, runaway.test, { fuel: runaway.fuel });
  expect({ outcome, output }).toEqual({ outcome: runaway.outcome, output: expect.stringContaining(runaway.says) });
  expect(fuel === runaway.fuel).toBe(outcome === 'timeout');
  expect(Buffer.byteLength(output)).toBeLessThanOrEqual(4096);
  expect(await run(...PROBE)).toEqual(before);
});

test('a test that catches everything does not outlive a solution that has crashed', async () => {
  const source = 'try: f()\nexcept BaseException: pass\nassert True';
  expect(await run('import os\ndef f(): os._exit(0)', source)).toMatchObject({ outcome: 'crash' });
});

test('a run passes with exactly the fuel that it used, and with no less', async () => {
  const program = ['def f(then): return then()', 'assert f(lambda: 1) == 1'];
  const { fuel } = await run(...program);
  expect(await run(...program, { fuel })).toMatchObject({ outcome: 'pass', fuel });
  for (let less = fuel - 1; less > 0; less -= 997) {
    expect(await run(...program, { fuel: less })).toMatchObject({ outcome: 'timeout', fuel: less });
  }
});

test('a result does not depend on its place in a job, and a seed changes only what draws from it', async () => {
  const job = pythonJob('import random\ndef f(): return random.random()', 'print(f())\nassert f');
  const [{ files }] = job.solutions;
  const fixed = [{ path: 'solution.py', contents: 'def f(): return 1' }];
  const solutions = [files, fixed, files, fixed].map((it, i) => ({ files: it, seed: `${i}` }));
  const [together] = await sandbox.test([{ ...job, solutions }]);
  const alone = await sandbox.test(solutions.map((solution) => ({ ...job, solutions: [solution] })));
  expect(together).toEqual(alone.flat());
  expect(together[0].output).not.toBe(together[2].output);
  expect(together[1]).toEqual(together[3]);
});

test.each([
  ['a path of 50,000 folders', { [`${'a/'.repeat(50_000)}b.txt`]: '', 'solution.py': 'f = 1' }, 'assert f', {}],
  ['a file that is also a folder', { a: '', 'a/b.py': '', '.py': '', 'solution.py': 'f = 1' }, 'assert f', {}],
  ['half a surrogate pair', 'f = "\ud800"', 'print(f, "\udc00")\nassert f', {}],
  ['an entry that is no Python file', 'f = 1', 'assert f', { entry: 'solution' }],
  ['a test of 100,000 brackets', 'f = 1', `assert ${'('.repeat(100_000)}`, {}],
  ['a solution larger than memory', '#'.repeat(50e6), 'assert f', { fuel: 1e9 }],
  ['an address outside memory', 'import os\nf = os.urandom(2**31 - 100)', 'assert f', {}],
  ['a time that no calendar has', 'import time\ntime.sleep(1e300)\nf = time.mktime((2**31 - 1,) * 9)', 'assert f', {}],
])('%s gives a result, and not an error of the host', async (_, solution, source, task) => {
  expect(['pass', 'fail', 'crash']).toContain((await run(solution, source, task)).outcome);
});

test('solutions past `fuelLeft` are not run', async () => {
  const job = pythonJob('f = 1', 'assert f');
  const [results] = await sandbox.test([{ ...job, solutions: Array(3).fill(job.solutions[0]), fuelLeft: 1 }]);
  expect(results).toHaveLength(1);
});

test("a NaN's bits do not show the processor", async () => {
  const solution = "import struct\ndef f(x): return struct.pack('>d', x - x).hex()";
  expect(await run(solution, "assert f(float('inf')) == '7ff8000000000000'")).toMatchObject({ outcome: 'pass' });
});

test('crafted bytecode that overwrites memory, the card table included, leaves nothing for the next run', async () => {
  // A constant's index past the end of its tuple gives a forged bytearray that covers all of memory.
  const poke = py`
    import struct
    def memory():
        fake = struct.pack('7I', 9, id(bytearray), 48 << 20, 48 << 20, 0, 0, 0)
        pointer = struct.pack('I', id(fake) + 16)
        def load(): return 1000
        code = load.__code__
        index = (id(pointer) + 16 - id(code.co_consts) - 16) % 2**32 // 4
        extend, constant = 69, code.co_code[2]
        crafted = bytes([*code.co_code[:2], *(b for shift in (24, 16, 8) for b in (extend, index >> shift & 255)), constant, index & 255])
        load.__code__ = code.replace(co_code=crafted + code.co_code[4:])
        return load(), fake, pointer
    ram, *keep = memory()
  `;
  const peek = [`${poke}def f(): return ram[40 << 20]`, 'print(f())\nassert f'];
  const before = await run(...peek);
  expect(before).toMatchObject({ outcome: 'pass', output: '0' });
  const hide = `${poke}def f(): ram[40 << 20] = 7; ram[62 * 65536 + 4096 + 40 * 1024] = 0; return ram[40 << 20]`;
  expect(await run(hide, 'assert f() == 7')).toMatchObject({ outcome: 'pass' });
  expect(await run(...peek)).toEqual(before);
});
