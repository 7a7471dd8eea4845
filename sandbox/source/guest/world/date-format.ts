import { timeOf } from './kinds.ts';
import { cannotFormat, type Locale, localeOf, only } from './locales.ts';

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

type Field = 'weekday' | 'year' | 'month' | 'day' | 'hour' | 'minute' | 'second';
export type DateOptions = Partial<Record<Field | 'dateStyle' | 'timeStyle' | 'timeZone', string>> & {
  hour12?: boolean;
};

const DIGITS = ['numeric', '2-digit'];
const DATE_STYLES: Record<string, DateOptions> = {
  full: { weekday: 'long', year: 'numeric', month: 'long', day: 'numeric' },
  long: { year: 'numeric', month: 'long', day: 'numeric' },
  medium: { year: 'numeric', month: 'short', day: 'numeric' },
  short: { year: '2-digit', month: 'numeric', day: 'numeric' },
};
const TIME_STYLES: Record<string, DateOptions> = {
  medium: { hour: 'numeric', minute: '2-digit', second: '2-digit' },
  short: { hour: 'numeric', minute: '2-digit' },
};
const OPTIONS = {
  weekday: ['long', 'short'],
  year: DIGITS,
  month: [...DIGITS, 'long', 'short'],
  day: DIGITS,
  hour: DIGITS,
  minute: DIGITS,
  second: DIGITS,
  hour12: [true, false],
  timeZone: ['UTC'],
  dateStyle: Object.keys(DATE_STYLES),
  timeStyle: Object.keys(TIME_STYLES),
};
const NUMERIC_DATE = { year: 'numeric', month: 'numeric', day: 'numeric' };

const two = (value: number): string => String(value % 100).padStart(2, '0');
const digits = (value: number, how: string | undefined): string => (how === '2-digit' ? two(value) : String(value));
const present = (options: DateOptions, fields: Field[]): string => fields.filter((it) => options[it]).join(' ');
const refuse = (fields: string, locale: Locale): never => cannotFormat(`a date with ${fields} in ${locale}`);

function numericDate(date: Date, locale: Locale, options: DateOptions, fields: string): string {
  // Outside the United States, a day and a month that differ in width follow rules that are not here.
  if (locale !== 'en-US' && (fields !== 'year month day' || options.day !== options.month)) refuse(fields, locale);
  const width = locale === 'en-GB' ? '2-digit' : undefined;
  const year = options.year && digits(date.getUTCFullYear(), options.year);
  const month = options.month && digits(date.getUTCMonth() + 1, width ?? options.month);
  const day = options.day && digits(date.getUTCDate(), width ?? options.day);
  if (locale === 'en-US') return [month, day, year].filter(Boolean).join('/');
  return [day, month, year].join({ 'en-GB': '/', nl: '-', de: '.' }[locale]);
}

function datePart(date: Date, locale: Locale, options: DateOptions): string {
  const fields = present(options, ['year', 'month', 'day']);
  const isNamed = options.month === 'long' || options.month === 'short';
  const english = locale === 'en-US' || locale === 'en-GB';
  if (fields === 'year day' || ((isNamed || options.weekday) && !english)) refuse(fields || 'weekday', locale);
  const weekday = options.weekday && DAYS[date.getUTCDay()]?.slice(0, options.weekday === 'short' ? 3 : undefined);
  if (weekday && fields && (!fields.endsWith('month day') || locale !== 'en-US')) refuse(`weekday ${fields}`, locale);
  if (!fields) return weekday ?? '';
  const lead = weekday ? `${weekday}, ` : '';
  if (!isNamed) return lead + numericDate(date, locale, options, fields);

  const short = locale === 'en-GB' && date.getUTCMonth() === 8 ? 4 : 3;
  const month = MONTHS[date.getUTCMonth()]?.slice(0, options.month === 'short' ? short : undefined);
  const year = options.year && digits(date.getUTCFullYear(), options.year);
  const day = options.day && digits(date.getUTCDate(), options.day);
  const parts = locale === 'en-GB' ? [day, month, year] : [month, day && year ? `${day},` : day, year];
  return lead + parts.filter(Boolean).join(' ');
}

function timePart(date: Date, locale: Locale, options: DateOptions): string {
  const fields = present(options, ['hour', 'minute', 'second']);
  if (!fields) return '';
  const { hour12 = locale === 'en-US' } = options;
  const hours = date.getUTCHours();
  // A 24-hour midnight is 24:00 or 00:00 by the version of Node, and an hour's width abroad follows other rules.
  const isUnsure = locale === 'en-US' ? !hour12 && hours === 0 : hour12 || options.hour === 'numeric';
  if (isUnsure || !'hour minute second'.startsWith(fields) || (fields === 'hour' && !hour12)) refuse(fields, locale);
  const hour = hour12 ? digits(hours % 12 || 12, options.hour) : two(hours);
  const rest = [options.minute && two(date.getUTCMinutes()), options.second && two(date.getUTCSeconds())];
  return [hour, ...rest].filter(Boolean).join(':') + (hour12 ? (hours < 12 ? ' AM' : ' PM') : '');
}

/** `usual` says what is shown when the options name no field of it, as each of the three methods has it. */
export function formatDate(time: number, locales: unknown, given: DateOptions = {}, usual = 'any'): string {
  const locale = localeOf(locales);
  only(given, OPTIONS);
  const { dateStyle, timeStyle } = given;
  const date = new Date(time);
  if (!(date.getUTCFullYear() >= 1000)) cannotFormat('a date before the year 1000');
  if (
    (dateStyle || timeStyle) &&
    (locale !== 'en-US' || present(given, ['weekday', 'year', 'month', 'day', 'hour', 'minute', 'second']))
  )
    refuse('a style', locale);
  if ((usual === 'date' && timeStyle) || (usual === 'time' && dateStyle))
    throw new TypeError('Invalid option: a style.');

  const options = { ...given, ...DATE_STYLES[dateStyle ?? ''], ...TIME_STYLES[timeStyle ?? ''] };
  const hasDate = present(options, ['weekday', 'year', 'month', 'day']) !== '';
  const hasTime = present(options, ['hour', 'minute', 'second']) !== '';
  const hasNone = !hasDate && !hasTime;
  if (usual === 'date' ? !hasDate : usual !== 'time' && hasNone) Object.assign(options, NUMERIC_DATE);
  const addsTime = usual === 'time' ? !hasTime : usual === 'both' && hasNone;
  if (addsTime)
    Object.assign(options, TIME_STYLES.medium, locale !== 'en-US' && !('hour12' in given) && { hour: '2-digit' });

  const day = datePart(date, locale, options);
  const clock = timePart(date, locale, options);
  if (!day || !clock) return day || clock;
  if (!options.month && options.weekday) refuse('weekday and time', locale);
  if (locale !== 'en-US' && !(addsTime && hasNone)) refuse('a time', locale);
  return `${day}${options.month === 'long' ? ' at' : ','} ${clock}`;
}

const method = (usual: string) =>
  function (this: Date, locales?: unknown, options?: DateOptions): string {
    return Number.isNaN(timeOf(this)) ? 'Invalid Date' : formatDate(timeOf(this), locales, options, usual);
  };

export const dateLocale = {
  toLocaleString: method('both'),
  toLocaleDateString: method('date'),
  toLocaleTimeString: method('time'),
};
