import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { canonical } from '../../schema/canonical.ts';
import { TextTask } from '../../schema/text-task.ts';
import { jsonLines, refusal, taskFolder, textTask, toFiles } from '../testing/task-files.ts';
import { decodeRecords } from './decode.ts';
import { benchFiles } from './import/draft.ts';
import { tableTasks } from './table-tasks.ts';
import { loadMixedTasks, loadTasks } from './tasks.ts';
import { textDraft } from './text-tasks.ts';

const read = (text, options, name = 't') => tableTasks(text, name, options).tasks;
const rows = (...args) => read(...args).map(({ id, prompt, expected }) => [id, prompt, expected]);
const CLEAN = [
  ['1', 'a, b', 'x'],
  ['2', 'c', '2'],
];

describe('a table', () => {
  it.each([
    ['CSV', 'input,expected\n"a, b",x\nc,2'],
    ['semicolons', 'input;expected\na, b;x\nc;2\n'],
    ['a sep line', 'sep=^\ninput^expected\na, b^x\nc^2\n'],
    ['tabs and an empty first cell', 'note\tinput\texpected\n\ta, b\tx\n\tc\t2\n'],
    ['a title', 'Input\nQuiz 1, "final"; by us\n,\n Input ,EXPECTED\n"a, b",x\nc,2\n'],
    ['empty rows and columns', ',input,expected,,\n,,,,\n,"a, b",x,,\n\n,c,2,,a note\n,,,,\n'],
    ['spaces after commas', 'input, expected\n "a, b", x \nc , "2"\n'],
    ['spaces around quotes', 'input , expected\n"a, b" , "x" \nc , 2\n'],
    ['a comma after a row', 'input,expected\n"a, b",x,\nc,2\n'],
    ['ids filled down past the end', 'ID,input,expected\n1,"a, b",x\n2,c,2\n3,,\n'],
    ['the header again', 'input,expected\n"a, b",x\ninput,expected\nc,2\n'],
    ['a line break in the header', '"Notes\n(optional)",input,expected\r,"a, b",x\r,c,2\r'],
    ['JSON Lines', '{"Input":"a, b","expected":"x"}\n\n{}\n{"input":"c","expected":2}\n'],
    ['a wrapped list', '{"data":[{"id":1,"input":"a, b","expected":"x"},{"id":2,"input":"c","expected":2}]}'],
    ['a lone turn of chat', '[{"input":[{"role":"user","content":"a, b"}],"expected":"x"},{"input":"c","expected":2}]'],
  ])('reads the same with %s', (_, text) => {
    expect(rows(text)).toEqual(CLEAN);
  });

  it('keeps quotes in a cell that is not quoted, and the indent of several lines', () => {
    expect(rows('input\texpected\n"Hi" in 5" type?\t0\n"  a\n  b"\tfalse')).toEqual([
      ['1', '"Hi" in 5" type?', '0'],
      ['2', '  a\n  b', 'false'],
    ]);
  });

  it('needs only inputs with a rubric, and then keeps their commas', () => {
    expect(read('Question\nWell, why?', { input: 'question', rubric: 'Be fair.\n' })).toEqual([
      textTask({ prompt: 'Well, why?', scorer: 'judge', expected: undefined, rubric: 'Be fair.' }),
    ]);
  });

  it('is scored as JSON only if every expected value is an object', () => {
    const scorer = (...values) => read(jsonLines(values.map((expected, input) => ({ input, expected }))))[0].scorer;
    expect([scorer({ a: 1 }, '{"b": 2}'), scorer({ a: 1 }, 'b'), scorer(1, 2)]).toEqual(['json', 'exact', 'exact']);
  });

  it("reads a number's mark as the rest of its column shows it", () => {
    const numbers = (text) => read(text, { scorer: 'number' }).map(({ expected }) => expected);
    expect(numbers('input;expected\na;1.234\nb;3,50 €\nc;1,234\nd;12 %')).toEqual(['1234', '3.5', '1.234', '12%']);
    expect(numbers('input,expected\na,1.234\nb,"$1,234"')).toEqual(['1.234', '1234']);
  });

  it('counts a repeated row once, and says so', () => {
    const { tasks, warnings } = tableTasks('input,expected\na,x\na,x\nb,x\na,x', 't');
    expect(tasks.map(({ id }) => id)).toEqual(['1', '3']);
    expect(warnings).toEqual(['t row 3 repeats t row 2, and there is 1 more repeat. A repeated task counts once.']);
  });

  it.each([
    ['', {}, 'holds no tasks'],
    ['input,expected\n,\n', {}, 'holds no tasks'],
    [
      'My quiz\nquestion;answer\na;b',
      {},
      'no column "input". Its columns are "question", "answer". Name one with --input',
    ],
    ['input,answer\na,b', {}, 'Name one with --expected'],
    ['input\na', { rubric: 'r', expected: 'gold' }, 'no column "gold"'],
    ['Input,INPUT,expected\na,b,c', {}, 'two columns named "input"'],
    ['input,expected\n"a\nb",x\nc, d,y', {}, 'row 3 (line 4) has 3 cells'],
    ['input,expected,note\na,x,\nc, d,y,', {}, 'row 3 has 4 cells'],
    ['input,expected\na,x\n"b,y\nc,z', {}, 'row 3 has a quote that is not closed'],
    ['input,expected\n"a,x\nsay "b",y', {}, 'row 2 has a quote that is not closed'],
    ['input,expected\n"say \\"b\\" now",y', {}, 'row 2 has a quote'],
    ['input,expected\na,x\nTotal: 1', {}, 'row 3 has no expected value'],
    ['input,expected\n,x', {}, 'row 2 has no input'],
    ['id,input,expected\n7,a,x\n,b,x', {}, 'row 3 has no id'],
    ['id,input,expected\n7,a,x\n7,b,x', {}, 'row 3 has the id "7", as t row 2 does'],
    ['input,expected\na,x\na,y', {}, 'row 3 has the input of t row 2'],
    ['input,expected\na,"{""n"":1}"\nb,{n:2}', {}, 'row 3 expects "{n:2}", which is not valid JSON'],
    ['input,expected\na,x', { scorer: 'json' }, 't row 2 is not valid JSON'],
    ["input,expected\na,{'n': 1}", {}, 'which is not valid JSON'],
    ['input,expected\na,#DIV/0!', { scorer: 'number' }, 'row 2 has #DIV/0!, from a formula'],
    ['input,expected\na,{}', {}, 'row 2 expects "{}", which has no fields'],
    ['input,expected\na,*', { scorer: 'regex' }, 'row 2 expects "*", which is not a valid pattern'],
    ['input,expected\na,3 or 4', { scorer: 'number' }, 'row 2 expects "3 or 4", which is not one number'],
    [
      'input;expected\na;1,234',
      { scorer: 'number' },
      'row 2 expects "1,234", whose mark may part thousands or decimals',
    ],
    ['input,expected\na,x', { scorer: 'exact', rubric: 'r' }, 'A rubric is for the judge'],
    ['{"input":"a","expected":["x","y"]}', {}, 'line 1 expects a list'],
    ['{"input":"a","expected":12345678901234567891}', {}, 'line 1 has a number with too many digits'],
    ['{"input":[{"role":"system","content":"a"}],"expected":"x"}', {}, 'line 1 has a chat as its input'],
    ['{"input":{"0":"a"},"expected":{"0":"x"}}', {}, 'column by column'],
    ['{"name":"a","prompt":"p","tests":"t"}', {}, 'petri bench import t --out tasks'],
    [`input,expected\n${'é'.repeat(2 ** 19)},x`, {}, 'row 2 is over the limit of 1 MB'],
    [jsonLines([{ input: 'é'.repeat(2 ** 19), expected: 'x' }]), {}, 'line 1 is over the limit of 1 MB'],
    [`input,expected\n${'a,x\n'.repeat(100_001)}`, {}, 'limit of 100,000 rows'],
  ])('names the cause of fault %#', async (text, options, cause) => {
    expect(await refusal(() => read(text, options))).toContain(cause);
  });

  it('is not a workbook', async () => {
    expect(await refusal(() => decodeRecords(Buffer.from('PK\x03\x04\x14\0'), 't.xlsx'))).toContain('as "CSV UTF-8"');
  });
});

const cell = fc
  .string({ unit: fc.constantFrom(...'ab1é😀,;|\t"\'\n \\{['), minLength: 1, maxLength: 8 })
  .map((text) => text.trim())
  .filter(Boolean);
const table = fc.uniqueArray(fc.tuple(cell, cell), { selector: ([input]) => input, minLength: 1, maxLength: 5 });
const SEEDED = { seed: 20, numRuns: 200 };

it('reads a table back the same from any dialect', async () => {
  const dialect = fc.record({
    delimiter: fc.constantFrom(...',;\t|'),
    lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
    encoding: fc.constantFrom('utf8', 'utf16le'),
    header: fc.constantFrom(['input', 'expected'], [' Input', 'EXPECTED ']),
    ...Object.fromEntries(['quoteAll', 'sep', 'title', 'gaps', 'padded', 'swapped'].map((key) => [key, fc.boolean()])),
  });
  await fc.assert(
    fc.asyncProperty(table, dialect, async (pairs, form) => {
      const quote = (text) =>
        form.quoteAll || /["\n]/.test(text) || text.includes(form.delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
      const line = (cells) =>
        [...(form.swapped ? cells.toReversed() : cells), ...(form.padded ? ['', ''] : [])]
          .map(quote)
          .join(form.delimiter);
      const lines = [form.header, ...pairs].flatMap((cells) => [line(cells), ...(form.gaps ? [line(['', ''])] : [])]);
      if (form.title) lines.unshift('Our quiz, week 1', '');
      if (form.sep) lines.unshift(`sep=${form.delimiter}`);
      const bytes = Buffer.from(`\ufeff${lines.join('\n').replaceAll('\n', form.lineEnd)}`, form.encoding);
      const tasks = read(await decodeRecords(bytes, 't'));
      expect(tasks.map(({ prompt, expected }) => [prompt, expected])).toEqual(pairs);
      expect(read(jsonLines(pairs.map(([input, expected]) => ({ input, expected }))))).toEqual(tasks);
    }),
    SEEDED,
  );
});

describe('a text task folder', () => {
  const folder = (manifest, files) =>
    toFiles({
      'a/task.json': JSON.stringify({ id: 1, Format: 'Text', ...manifest }),
      'a/PROMPT.md': 'Why?\n',
      ...files,
    });

  it('reads back as the task that it was written from, which canonical JSON can hold', async () => {
    const text = fc.string({ unit: fc.constantFrom(...'a1 \n\r\t\ufeff\ud800é"') }).map((start) => `${start}x${start}`);
    await fc.assert(
      fc.property(text, text, fc.option(text, { nil: undefined }), (input, expected, rubric) => {
        const tasks = read(jsonLines([{ id: 'a/b', input, expected }]), { rubric });
        expect(JSON.parse(canonical(TextTask.parse(tasks[0])))).toEqual(tasks[0]);
        expect(loadMixedTasks(benchFiles(tasks.map(textDraft)), 'b').text).toEqual(tasks);
      }),
      SEEDED,
    );
  });

  it('takes its scorer from what it holds, unless one is named', () => {
    const scorer = (files, options) => loadMixedTasks(files, 'b', options).text[0].scorer;
    const judged = folder({ expected: 1 }, { 'a/RUBRIC.md': 'Be fair.' });
    expect([scorer(folder({ expected: { a: 1 } })), scorer(judged), scorer(judged, { scorer: 'number' })]).toEqual([
      'json',
      'judge',
      'number',
    ]);
  });

  it('may stand beside code tasks, but not in a tree', async () => {
    const files = [...folder({ expected: 'x' }), ...taskFolder('code')];
    expect(loadMixedTasks(files, 'b')).toMatchObject({ code: [{ task: { id: 'code' } }], text: [{ id: '1' }] });
    expect(await refusal(() => loadTasks(files, 'b'))).toContain('petri compare A B --tasks b');
  });
});
