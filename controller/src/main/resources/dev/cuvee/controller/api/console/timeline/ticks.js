// Round times to label the axis with.

import { DAY, HOUR, MINUTE, SECOND } from "../format.js";

const MONTH = 30.44 * DAY;
const STEPS = [
  ...[1, 5, 15].map((n) => n * SECOND), ...[1, 5, 15, 30].map((n) => n * MINUTE), ...[1, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 7, 14].map((n) => n * DAY),
];
const MONTH_STEPS = [1, 3, 6, ...[1, 2, 5, 10, 20, 50, 100, 500, 1000, 10_000, 100_000].map((years) => 12 * years)];
const A_MONDAY = 4 * DAY;

const format = (options) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options }).format;
const LABELS = {
  year: format({ year: "numeric" }), month: format({ month: "short", year: "numeric" }), day: format({ day: "numeric", month: "short" }),
  minute: format({ timeStyle: "short" }), second: format({ timeStyle: "medium" }),
};

function label(ms, step) {
  if (ms % DAY === 0) return LABELS.day(ms);
  return step < MINUTE ? LABELS.second(ms) : LABELS.minute(ms);
}

/** At most about `most` of {ms, text}. */
export function ticks({ firstMs, lastMs }, most) {
  const least = (lastMs - firstMs) / most;
  const found = [];
  const step = STEPS.find((each) => each >= least);
  if (step) {
    const origin = step >= 7 * DAY ? A_MONDAY : 0;
    for (let ms = origin + Math.ceil((firstMs - origin) / step) * step; ms <= lastMs; ms += step) found.push({ ms, text: label(ms, step) });
    return found;
  }
  const months = MONTH_STEPS.find((each) => each * MONTH >= least);
  const startOf = (month) => Date.UTC(1970, month - 1970 * 12);
  for (let month = Math.floor((1970 * 12 + firstMs / MONTH - 1) / months) * months; startOf(month) <= lastMs; month += months) {
    const ms = startOf(month);
    if (ms >= firstMs) found.push({ ms, text: months < 12 ? LABELS.month(ms) : LABELS.year(ms) });
  }
  return found;
}
