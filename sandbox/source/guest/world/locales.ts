// QuickJS has no locale data. What is formatted here is exactly what Node gives, and all else throws.

export type Locale = 'en-US' | 'en-GB' | 'nl' | 'de';

const LOCALES = new Map<string, Locale>([
  ['default', 'en-US'],
  ['en', 'en-US'],
  ['en-us', 'en-US'],
  ['en-gb', 'en-GB'],
  ['nl', 'nl'],
  ['nl-nl', 'nl'],
  ['de', 'de'],
  ['de-de', 'de'],
]);

export function cannotFormat(what: string): never {
  throw new RangeError(`The engine cannot format ${what}.`);
}

export function localeOf(locales: unknown): Locale {
  const tag = String((Array.isArray(locales) ? locales[0] : locales) ?? 'en');
  return LOCALES.get(tag.toLowerCase()) ?? cannotFormat(`the locale ${tag}`);
}

/** Refuses any option, or value of one, that is not listed. */
export function only(options: object, allowed: Record<string, unknown[]>): void {
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined && !(Object.hasOwn(allowed, name) && allowed[name]?.includes(value)))
      cannotFormat(`${name}: ${String(value)}`);
  }
}

/** QuickJS's own does not pass the locale and the options on. */
export const arrayLocale = {
  toLocaleString(this: ArrayLike<unknown>, locales?: unknown, options?: unknown): string {
    const show = (item: unknown): unknown =>
      (item ?? undefined) === undefined ? '' : Object(item).toLocaleString(locales, options);
    return Array.from(this, show).join(',');
  },
};
