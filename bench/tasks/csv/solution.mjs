export function parseCsv(text) {
  const field = /(?:"((?:[^"]|"")*)"|(?!")([^,\n]*?))(,|\r?\n|$)/y;
  const rows = [];
  let row = [];
  while (field.lastIndex < text.length || row.length > 0) {
    const match = field.exec(text);
    if (!match) throw new SyntaxError(`bad quotes in row ${rows.length + 1}`);
    const [, quoted, plain, end] = match;
    row.push(plain ?? quoted.replaceAll('""', '"'));
    if (end !== ',') {
      rows.push(row);
      row = [];
    }
  }
  return rows;
}
