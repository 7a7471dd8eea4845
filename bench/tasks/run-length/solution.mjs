export function encode(text) {
  return text.replace(/(.)\1+/gsu, (run, char) => `${[...run].length}${char}`);
}

export function decode(code) {
  return code.replace(/(\d+)(\D)/gu, (_, count, char) => char.repeat(Number(count)));
}
