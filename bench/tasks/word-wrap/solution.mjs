export function wrap(text, width) {
  const lines = [];
  for (const word of text.match(/\S+/g) ?? []) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) {
      lines[lines.length - 1] = `${last} ${word}`;
    } else {
      for (let at = 0; at < word.length; at += width) lines.push(word.slice(at, at + width));
    }
  }
  return lines;
}
