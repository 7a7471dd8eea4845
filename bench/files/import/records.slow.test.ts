import { expect, it } from 'vitest';
import { corpusLines, corpusText, describeCorpus } from '../../../tests/kits/corpus.ts';
import { loadDraft } from './draft.ts';
import { draftRecords } from './records.ts';

describeCorpus('importing public benchmarks', () => {
  it.each(['multipl-e-js', 'humanevalpack-js'])(
    'keeps every id and prompt of %s, and finds what its tests call',
    (name) => {
      const path = `${name}/tasks.jsonl`;
      const tasks = draftRecords(corpusText(path), path).map((draft) => loadDraft(draft).task);
      expect(new Map(tasks.map(({ id, prompt }) => [id, prompt]))).toEqual(
        new Map(corpusLines(path).map((record) => [record.name ?? record.task_id, record.prompt])),
      );
      for (const { test, exports } of tasks) expect(test).toMatch(new RegExp(`\\b${exports[0].name}\\b`));
    },
  );
});
