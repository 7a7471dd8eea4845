// JSON that people and models write by hand, such as task.json.
import { type ParseError, parse, printParseErrorCode, stripComments } from 'jsonc-parser';
import { PetriError } from '../../schema/errors.ts';
import { parseJson } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';

const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'a name or a text needs straight double quotes, and a number digits',
  PropertyNameExpected: "a field's name in double quotes is missing",
  ValueExpected: 'a value is missing',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing',
  CloseBraceExpected: 'a } is missing',
  CloseBracketExpected: 'a ] is missing',
  EndOfFileExpected: 'there is more text after the end',
  UnexpectedEndOfComment: 'a comment is never closed',
  UnexpectedEndOfString: 'a text is not closed on its line',
  InvalidEscapeCharacter: 'a backslash in a text must be written twice',
  InvalidCharacter: 'a tab in a text must be written as \\t',
};

export const withoutComments = (text: string): string => stripComments(text, ' ');

/** Comments, trailing commas and a model's code fence are allowed. An error gives the line, the cause and the text at fault. */
export function parseWrittenJson(written: string, name: string): unknown {
  const text = written.replace(/^\ufeff/, '').replace(/^(\s*)```\w*\n([\s\S]*)```\s*$/, '$1\n$2');
  try {
    // This also refuses nesting that is too deep for the lenient parser.
    return parseJson(withoutComments(text), name);
  } catch (error) {
    if (!(error instanceof PetriError && error.code === 'bad-input')) throw error;
  }
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  if (!errors[0]) return value;
  const { error, offset } = errors[0];
  const line = text.slice(0, offset).split('\n').length;
  const rest = oneLine(text.slice(offset).split('\n', 1)[0] ?? '', 40);
  const cause = CAUSES[printParseErrorCode(error)] ?? 'a number or an escape is malformed';
  throw new PetriError('bad-input', `${name} line ${line} is not valid JSON: ${cause}${rest && `, at ${rest}`}`);
}
