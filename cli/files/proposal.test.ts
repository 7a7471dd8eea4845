import { expect, test } from 'vitest';
import { decodeText } from '../../bench/files/decode.ts';
import { readProposal } from './proposal.ts';

const IDEA = {
  parent: 'n001',
  area: 'loop',
  motif: 'more-drafts',
  hypothesis: 'Больше черновиков, 更多的通过。',
  metric: 'tokens',
  predictedDeltaBp: 1500,
};
const saved = (value) => JSON.stringify(value, undefined, 2);
const changed = (fields) => saved({ ...IDEA, ...fields });
const read = async (text) => readProposal(await decodeText(Buffer.from(text), 'p.json'), 'p.json');

test.each([
  ['with CRLF, a BOM and blank lines', `\ufeff\r\n${saved(IDEA).replaceAll('\n', '\r\n\r\n')}`],
  ['as UTF-16', Buffer.from(`\ufeff${saved(IDEA)}`, 'utf16le')],
  ['in a list', saved([IDEA])],
  ['in a code fence', `\`\`\`json\n${saved(IDEA)}\n\`\`\`\n`],
  ['with extra, null and blank fields', changed({ $schema: 'x', notes: [1], contradicts: null, falsifiedIf: ' ' })],
  ['with capitals, and a number as text', changed({ area: 'Loop ', metric: 'TOKENS', predictedDeltaBp: '+1500bp' })],
  [
    'with its names in other spellings',
    saved(IDEA).replace('metric', 'Metric').replace('predictedDeltaBp', 'predicted_delta_bp'),
  ],
  ['with a wrapped line', changed({ hypothesis: IDEA.hypothesis.replace(' ', '\t').replace(' ', '\r\n  ') })],
])('a proposal saved %s is the same proposal', async (_, text) => {
  expect(await read(text)).toEqual(IDEA);
});

test.each([
  [changed({ area: 'speed' }), /^p.json line 3 is not valid: area: .*"prompt"/],
  [changed({ hypothesis: null }), /^p.json line 5 is not valid: hypothesis: must be filled in/],
  [changed({ motif: undefined }), /^p.json is not valid: motif: must be filled in/],
  [changed({ predictedDeltaBp: '1.500' }), /^p.json line 7 is not valid: predictedDeltaBp/],
  [changed({ Metric: 'score' }), /^p.json line 8 has Metric as well as metric/],
  [saved(IDEA).replace('1500', 'NaN'), /^p.json line 7 is not valid JSON: .*, at NaN/],
  [saved(IDEA).replace('1500', '1500,,'), /^p.json line 7 is not valid JSON: a field's name .* is missing/],
  [saved([IDEA, IDEA]), /^p.json is not valid: .*array/],
])('a broken proposal gets its file, its line and the cause (%#)', async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test('comments and a trailing comma are passed over', async () => {
  expect(await read(`// My idea.\n${saved(IDEA).replace('1500', '1500, // A guess.')}`)).toEqual(IDEA);
});
