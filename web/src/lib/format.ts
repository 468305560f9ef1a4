/** Numbers, durations and times as the console writes them. */

export const formatNumber = (value: number) => value.toLocaleString('en');

/** "1 job", "1,200 jobs". */
export const plural = (count: number, one: string, many = `${one}s`) =>
  `${formatNumber(count)} ${count === 1 ? one : many}`;

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** The API's messages start in lower case and have no full stop. */
export const sentence = (text: string) => capitalised(text) + (/[.?!]$/.test(text) ? '' : '.');

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

const UNITS = [
  { name: 'd', seconds: 86400 },
  { name: 'h', seconds: 3600 },
  { name: 'min', seconds: 60 },
  { name: 's', seconds: 1 },
];

/** The largest units of whole seconds: "2 h 5 min". */
export function formatSpan(ms: number, units = 2): string {
  const total = Math.floor(ms / 1000);
  const counts = UNITS.map(({ name, seconds }, index) => ({
    name,
    count: Math.floor((total % (UNITS[index - 1]?.seconds ?? Infinity)) / seconds),
  }));
  const first = counts.findIndex(({ count }) => count > 0);
  if (first < 0) return '0 s';
  const shown = counts.slice(first, first + units).filter(({ count }) => count > 0);
  return shown.map(({ name, count }) => `${count} ${name}`).join(' ');
}

/** "340 ms", "4.2 s", "2 min 5 s". */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.max(Math.round(ms), 0)} ms`;
  return ms < 10_000 ? `${Number((ms / 1000).toFixed(1))} s` : formatSpan(ms);
}

export const ZONES = [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])];

const formats = new Map<string, Intl.DateTimeFormat>();

/** Making a format is slow. A zone that the browser does not know is shown as UTC, and says so. */
function formatIn(timeZone: string): Intl.DateTimeFormat {
  const make = (zone: string) =>
    new Intl.DateTimeFormat('en-US', {
      timeZone: zone,
      weekday: 'short',
      year: 'numeric',
      month: 'short',
      day: 'numeric',
      hour: '2-digit',
      minute: '2-digit',
      second: '2-digit',
      hourCycle: 'h23',
      timeZoneName: 'short',
    });
  let format = formats.get(timeZone);
  try {
    format ??= make(timeZone);
  } catch {
    format = make('UTC');
  }
  formats.set(timeZone, format);
  return format;
}

type TimePart =
  'weekday' | 'year' | 'month' | 'day' | 'hour' | 'minute' | 'second' | 'timeZoneName';

export function timeParts(ms: number, zone: string): Record<TimePart, string> {
  const parts = formatIn(zone).formatToParts(ms);
  return Object.fromEntries(parts.map(({ type, value }) => [type, value])) as Record<
    TimePart,
    string
  >;
}

/** "14:05", or "14:05:09". */
export function formatClock(ms: number, zone: string, seconds = false): string {
  const { hour, minute, second } = timeParts(ms, zone);
  return `${hour}:${minute}${seconds ? `:${second}` : ''}`;
}

const NEAR_DAYS = ['Yesterday', 'Today', 'Tomorrow'];

/** "Today", "Mon 4 Jan", or with the year if it is another than now's. */
export function formatDay(ms: number, zone: string, nowMs: number): string {
  const [then, today] = [timeParts(ms, zone), timeParts(nowMs, zone)];
  const midnight = ({ day, month, year }: typeof then) => Date.parse(`${day} ${month} ${year} UTC`);
  const near = NEAR_DAYS[(midnight(then) - midnight(today)) / 86_400_000 + 1];
  return (
    near ??
    `${then.weekday} ${then.day} ${then.month}${then.year === today.year ? '' : ` ${then.year}`}`
  );
}

/** "Mon 4 Jan 2027, 14:05:09 GMT+1". */
export function formatFullTime(ms: number, zone: string): string {
  const { weekday, day, month, year, timeZoneName } = timeParts(ms, zone);
  return `${weekday} ${day} ${month} ${year}, ${formatClock(ms, zone, true)} ${timeZoneName}`;
}
