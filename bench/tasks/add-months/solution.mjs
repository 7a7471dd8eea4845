function daysIn(year, month) {
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return [31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1];
}

const pad = (number) => String(number).padStart(2, '0');

export function addMonths(date, months) {
  const [year, month, day] = date.split('-').map(Number);
  const real = /^\d{4}-\d\d-\d\d$/.test(date) && day >= 1 && day <= daysIn(year, month);
  if (!real) throw new RangeError(`not a date: ${date}`);
  const index = year * 12 + month - 1 + months;
  const newYear = Math.floor(index / 12);
  const newMonth = (index % 12) + 1;
  return `${newYear}-${pad(newMonth)}-${pad(Math.min(day, daysIn(newYear, newMonth)))}`;
}
