const OPENER = { ')': '(', ']': '[', '}': '{' };

export function firstUnbalanced(text) {
  const open = [];
  for (let i = 0; i < text.length; i++) {
    if ('([{'.includes(text[i])) open.push(i);
    else if (text[i] in OPENER && text[open.pop()] !== OPENER[text[i]]) return i;
  }
  return open[0] ?? -1;
}
