export const signedBp = (bp: number): string => `${bp < 0 ? '' : '+'}${bp}bp`;

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** Text as it must be typed in a shell to stay one word. */
export const shellWord = (text: string): string =>
  /^[\w./@:=+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

export const formatP = (pBp: number): string => (pBp <= 1 ? 'p ≤ 0.0001' : `p = ${pBp / 10_000}`);
