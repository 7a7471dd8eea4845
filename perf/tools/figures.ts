export interface Figure {
  name: string;
  value: number;
  /** A ratio when absent. */
  unit?: string;
  target?: { least: number } | { most: number };
  /** The measurements behind it. */
  from: string;
}

export const round = (value: number): string =>
  value.toLocaleString('en-US', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });

export const duration = (ms: number): string => (ms < 1000 ? `${round(ms)} ms` : `${round(ms / 1000)} s`);

export const megabytes = (bytes: number): string => `${round(bytes / 1e6)} MB`;

export function isMet({ value, target }: Figure): boolean {
  return !target || ('least' in target ? value >= target.least : value <= target.most);
}

export function figureText(figure: Figure): string {
  const { name, value, target, from } = figure;
  const show = (amount: number): string => round(amount) + (figure.unit ? ` ${figure.unit}` : '×');
  const goal = target && ('least' in target ? `at least ${show(target.least)}` : `at most ${show(target.most)}`);
  const verdict = goal ? `${goal.padEnd(22)}${isMet(figure) ? 'met' : 'MISSED'}` : 'no target';
  return `  ${name.padEnd(58)}${show(value).padStart(13)}   ${verdict}\n      ${from}`;
}
