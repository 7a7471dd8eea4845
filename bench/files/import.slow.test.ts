import { expect, it } from 'vitest';
import { corpusLines, corpusText, describeCorpus } from '../../tests/kits/corpus.ts';
import { importTasks } from './import.ts';
import { loadTasks } from './tasks.ts';

describeCorpus('importing public benchmarks', () => {
  it.each(['multipl-e-js', 'humanevalpack-js'])(
    'keeps every id and prompt of %s, and finds what its tests call',
    (name) => {
      const path = `${name}/tasks.jsonl`;
      const tasks = loadTasks(importTasks(corpusText(path), path).files, name).map(({ task }) => task);
      expect(new Map(tasks.map(({ id, prompt }) => [id, prompt]))).toEqual(
        new Map(corpusLines(path).map((record) => [record.name ?? record.task_id, record.prompt])),
      );
      for (const { test, exports } of tasks) expect(test).toMatch(new RegExp(`\\b${exports[0].name}\\b`));
    },
  );
});
