import { stringLocale } from './collation.ts';
import { type DateOptions, formatDate } from './date-format.ts';
import { cannotFormat } from './locales.ts';
import { formatNumber, type NumberOptions } from './number-format.ts';

// These are functions and not classes, since programs call them with `new` and without.

function NumberFormat(locales?: unknown, options?: NumberOptions): object {
  return {
    format: (value: unknown) => formatNumber(typeof value === 'bigint' ? value : Number(value), locales, options),
  };
}

function DateTimeFormat(locales?: unknown, options?: DateOptions): object {
  return { format: (date: unknown = Date.now()) => formatDate(Number(date), locales, options) };
}

function Collator(locales?: unknown, options?: object): object {
  return { compare: (a: unknown, b: unknown) => stringLocale.localeCompare.call(String(a), b, locales, options) };
}

const absent = (name: string): unknown => new Proxy(class {}, { construct: () => cannotFormat(`with Intl.${name}`) });

export const intl = {
  NumberFormat,
  DateTimeFormat,
  Collator,
  ...Object.fromEntries(['ListFormat', 'PluralRules', 'RelativeTimeFormat'].map((name) => [name, absent(name)])),
};
