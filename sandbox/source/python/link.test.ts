import { expect, test } from 'vitest';
import { py } from './testing/jobs.ts';
import { run } from './testing/run.ts';

/** Changes a random container that can be reached from `roots`, perhaps by linking or unlinking another. */
const CHANGE = py`
  import random
  def change(roots, seed):
      draw = random.Random(seed)
      def pick():
          found = roots
          while draw.random() < 0.7:
              inner = [it for it in (found.values() if type(found) is dict else found) if type(it) in (list, dict)]
              if not inner: break
              found = draw.choice(inner)
          return found
      target, item = pick(), draw.choice([seed, [], {}, pick(), ([seed],)])
      if len(target) > 2: target.pop(draw.choice(list(target)) if type(target) is dict else 0)
      elif type(target) is dict: target[seed] = item
      else: target.append(item)
`;

test('small containers that both sides keep and change stay as they would in one interpreter', async () => {
  const solution = `${CHANGE}class Keeper:
    def __init__(self, roots): self.roots = roots
    def step(self, seed, then): change(self.roots, seed); then(); change(self.roots, -seed - 1)`;
  const source = `${solution}
import solution
def shape(value, seen):
    if type(value) is int: return value
    if id(value) in seen: return 'again', seen[id(value)]
    if type(value) is not tuple: seen[id(value)] = len(seen)
    return [shape(it, seen) for it in ([*value, *value.values()] if type(value) is dict else value)]
for first in range(1, 2000, 100):
    here, there = [], []
    keepers = (Keeper(here), here), (solution.Keeper(there), there)
    for seed in range(first, first + 8):
        for keeper, roots in keepers:
            keeper.step(seed, lambda: change(roots, seed * 7919))
            change(roots, seed * 104729)
        assert shape(there, {}) == shape(here, {}), seed`;
  expect(await run(solution, source, { fuel: 2e8 })).toMatchObject({ outcome: 'pass' });
});

test('a large container that has changed since the last call crosses again as it now is', async () => {
  const solution = 'kept = []\ndef f(rows): kept.append(rows); return rows[0][0]';
  const source = 'rows = [[0] * 2000]\nassert f(rows) == 0\nrows[0][0] = 1\nassert f(rows) == 1';
  expect(await run(solution, source)).toMatchObject({ outcome: 'pass' });
});

test('lists of a million repeated numbers fit', async () => {
  const source = 'items = list(range(1000)) * 1000\nassert f(items[:10], items) == 1_000_000';
  expect(await run('def f(part, items): return len(items)', source, { fuel: 2e8 })).toMatchObject({ outcome: 'pass' });
});
