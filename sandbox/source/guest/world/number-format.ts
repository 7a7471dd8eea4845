import { cannotFormat, type Locale, localeOf, only } from './locales.ts';

/** Between a number and a unit. */
const SPACE = '\u00a0';

/** Each currency's narrow symbol, and its places. */
const CURRENCIES: Record<string, [symbol: string, places: number]> = {
  USD: ['$', 2],
  EUR: ['€', 2],
  GBP: ['£', 2],
  JPY: ['¥', 0],
  INR: ['₹', 2],
};

export interface NumberOptions {
  style?: string;
  currency?: string;
  currencyDisplay?: string;
  currencySign?: string;
  minimumIntegerDigits?: number;
  minimumFractionDigits?: number;
  maximumFractionDigits?: number;
  useGrouping?: boolean;
}

const OPTIONS = {
  style: ['decimal', 'currency', 'percent'],
  currency: Object.keys(CURRENCIES),
  currencyDisplay: ['symbol', 'narrowSymbol'],
  currencySign: ['standard', 'accounting'],
  minimumIntegerDigits: Array.from({ length: 21 }, (_, i) => i + 1),
  minimumFractionDigits: Array.from({ length: 21 }, (_, i) => i),
  maximumFractionDigits: Array.from({ length: 21 }, (_, i) => i),
  useGrouping: [true, false],
};

/** The digits of a number that is not negative, times 10 ** places. It rounds the shortest decimal form, half up. */
function scaled(value: number | bigint, places: number): bigint {
  const [, whole = '', fraction = '', exponent = '0'] = /^(\d+)\.?(\d*)(?:e(.+))?$/.exec(String(value)) ?? [];
  const shift = Number(exponent) - fraction.length + places;
  const unit = 10n ** BigInt(Math.abs(shift));
  return shift >= 0 ? BigInt(whole + fraction) * unit : (BigInt(whole + fraction) + unit / 2n) / unit;
}

function digitsOf(size: number | bigint, locale: Locale, options: NumberOptions, usual: [number, number]): string {
  if (Number.isNaN(size)) return 'NaN';
  if (size === Number.POSITIVE_INFINITY) return '∞';
  const { minimumFractionDigits, maximumFractionDigits, minimumIntegerDigits = 1, useGrouping = true } = options;
  const least = minimumFractionDigits ?? Math.min(usual[0], maximumFractionDigits ?? usual[0]);
  const most = maximumFractionDigits ?? Math.max(usual[1], least);
  if (least > most) throw new RangeError('maximumFractionDigits value is out of range.');
  const places = most + (options.style === 'percent' ? 2 : 0);
  const digits = String(scaled(size, places)).padStart(most + minimumIntegerDigits, '0');
  const whole = digits.slice(0, digits.length - most);
  const fraction = digits.slice(whole.length).replace(/0+$/, '').padEnd(least, '0');
  const [group, point] = locale.startsWith('en') ? ',.' : '.,';
  return (useGrouping ? whole.replace(/\B(?=(\d{3})+$)/g, String(group)) : whole) + (fraction && point + fraction);
}

function money(digits: string, negative: boolean, locale: Locale, options: NumberOptions): string {
  const { currency = '', currencyDisplay, currencySign } = options;
  const namesCountry = currencyDisplay !== 'narrowSymbol' && (locale === 'en-GB' || locale === 'nl');
  const country = namesCountry && (currency === 'USD' || currency === 'JPY') ? currency.slice(0, 2) : '';
  const symbol = country + CURRENCIES[currency]?.[0];
  const minus = negative ? '-' : '';
  if (locale === 'de') return minus + digits + SPACE + symbol;
  const gap = locale === 'nl' ? SPACE : '';
  if (negative && currencySign === 'accounting') return `(${symbol}${gap}${digits})`;
  return gap ? symbol + gap + minus + digits : minus + symbol + digits;
}

export function formatNumber(value: number | bigint, locales: unknown, given: NumberOptions = {}): string {
  const locale = localeOf(locales);
  const options = { ...given, ...(given.currency && { currency: given.currency.toUpperCase() }) };
  only(options, OPTIONS);
  const negative = value < 0 || Object.is(value, -0);
  const size = negative ? -value : value;
  const minus = negative ? '-' : '';
  if (options.style === 'percent')
    return `${minus}${digitsOf(size, locale, options, [0, 0])}${locale === 'de' ? SPACE : ''}%`;
  if (options.style !== 'currency') return minus + digitsOf(size, locale, options, [0, 3]);
  const places = CURRENCIES[options.currency ?? '']?.[1];
  if (places === undefined) throw new TypeError('Currency code is required with currency style.');
  if (typeof size === 'number' && !Number.isFinite(size)) cannotFormat(`${size} as money`);
  return money(digitsOf(size, locale, options, [places, places]), negative, locale, options);
}

export const numberLocale = {
  toLocaleString(this: number | bigint, locales?: unknown, options?: NumberOptions): string {
    return formatNumber(this.valueOf(), locales, options);
  },
};
