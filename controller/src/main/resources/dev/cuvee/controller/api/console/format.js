// Figures and times as text. All times are UTC, as buckets are by default.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const GROUPED = new Intl.NumberFormat("en-US");
const SHORT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const PERIODS = [["y", 365 * DAY], ["mo", 30 * DAY], ["d", DAY], ["h", HOUR], ["min", MINUTE], ["s", SECOND], ["ms", 1]];

/** Takes a whole number, or its digits. */
export const count = (number) => GROUPED.format(BigInt(number));
export const shortCount = (number) => (Math.abs(number) < 100_000 ? count(number) : SHORT.format(number));
export const plural = (number, noun) => `${count(number)} ${noun}${Number(number) === 1 ? "" : "s"}`;
export const percent = (part, whole) => `${Math.round((100 * part) / (whole || 1))}%`;
export const words = (constant) => constant[0] + constant.slice(1).toLowerCase().replaceAll("_", " ");
export const sum = (items, field) => items.reduce((total, item) => total + item[field], 0);

export function bytes(number) {
  const power = Math.min(5, Math.floor(Math.log10(Math.max(1, Math.abs(number))) / 3));
  return `${Number((number / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB", "PB"][power]}`;
}

/** Such as 2024-05-06 09:05, with seconds if there are any. */
export function time(ms) {
  const date = new Date(Number(ms));
  return Number.isNaN(date.getTime()) ? `${ms} ms` : date.toISOString().replace("T", " ").replace(/(:00)?\.\d+Z/, "");
}

export function span({ firstMs, lastMs }) {
  // The last millisecond of a bucket reads better as the start of the next.
  const [first, last] = [time(firstMs), time((lastMs + 1) % SECOND === 0 ? lastMs + 1 : lastMs)];
  if (first === last) return first;
  if (first.endsWith(" 00:00") && last.endsWith(" 00:00")) return `${first.slice(0, -6)} – ${last.slice(0, -6)}`;
  return `${first} – ${last.slice(0, 10) === first.slice(0, 10) ? last.slice(11) : last}`;
}

/** A configured length, in the largest unit that nearly fits it. */
export function period(ms) {
  const fits = ([, length]) => (length > DAY ? ms / length >= 1 && (ms / length) % 1 < 0.05 : ms % length === 0);
  const [unit, length] = PERIODS.find(fits);
  return `${Math.round(ms / length)} ${unit}`;
}

/** A measured length. */
export function duration(ms) {
  const [unit, length] = PERIODS.slice(2).find(([, each]) => ms >= each) ?? PERIODS.at(-1);
  return `${Number((Math.max(0, ms) / length).toFixed(ms < 10 * length ? 1 : 0))} ${unit}`;
}
