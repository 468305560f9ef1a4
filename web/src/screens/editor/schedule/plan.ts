/** Between the builder's controls and a schedule's text. What the text means, the server says. */

export const MODES = {
  hourly: 'Every hour',
  daily: 'Every day',
  weekly: 'On certain weekdays',
  monthly: 'Every month',
  interval: 'At an interval',
  once: 'Once',
  fields: 'By date or weekday fields',
  expression: 'By an expression, such as cron’s',
};

export const DAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
export const UNITS = {
  s: 'seconds',
  m: 'minutes',
  h: 'hours',
  d: 'days',
  w: 'weeks',
  mo: 'months',
  y: 'years',
};
export const FIELDS = ['year', 'month', 'day', 'weekday', 'hour', 'minute', 'second'] as const;

const SHORT_DAYS = DAYS.map((day) => day.slice(0, 3).toLowerCase());
const ALL_DAYS = [...DAYS.keys()];

const ordinal = (day: number) =>
  `${day}${(day < 10 || day > 20 ? ['th', 'st', 'nd', 'rd'][day % 10] : undefined) ?? 'th'}`;

export const MONTH_DAYS = [
  ...Array.from({ length: 31 }, (_, index) => ordinal(index + 1)),
  'last day',
  'last weekday',
  ...['first', 'second', 'third', 'fourth', 'last'].flatMap((week) =>
    DAYS.map((day) => `${week} ${day}`),
  ),
];

/** Every control's value, so that trying another mode and coming back loses nothing. */
export interface Plan {
  mode: keyof typeof MODES;
  minute: string;
  time: string;
  /** From 0 for Monday. */
  weekdays: number[];
  monthDay: string;
  count: string;
  unit: keyof typeof UNITS;
  start: 'later' | 'now' | 'at';
  /** As a `datetime-local` input has it. */
  moment: string;
  opens: string;
  closes: string;
  openDays: number[];
  fields: Partial<Record<(typeof FIELDS)[number], string>>;
  expression: string;
}

export const FIRST_PLAN: Plan = {
  mode: 'daily',
  minute: '0',
  time: '02:00',
  weekdays: [0, 1, 2, 3, 4],
  monthDay: '1st',
  count: '15',
  unit: 'm',
  start: 'later',
  moment: '',
  opens: '',
  closes: '',
  openDays: ALL_DAYS,
  fields: { hour: '2' },
  expression: '',
};

/** Hours and days can narrow only a period that is counted in hours or less. */
export const hasWindow = ({ unit }: Plan) => ['s', 'm', 'h'].includes(unit);

function daysText(days: number[]): string {
  const names = SHORT_DAYS.filter((_, day) => days.includes(day));
  const isRange = days.length > 2 && Math.max(...days) - Math.min(...days) < days.length;
  return isRange ? `${names[0]}-${names.at(-1)}` : names.join(',');
}

function intervalText(plan: Plan): string {
  const { count, unit, start, moment, opens, closes, openDays } = plan;
  return [
    `every ${count}${unit}`,
    start === 'now' && 'starting now',
    start === 'at' && `from ${moment.replace('T', ' ')}`,
    hasWindow(plan) && (opens || closes) && `between ${opens} and ${closes}`,
    hasWindow(plan) && openDays.length < DAYS.length && `on ${daysText(openDays)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

const WRITERS: Record<Plan['mode'], (plan: Plan) => string> = {
  hourly: ({ minute }) => `every hour${minute === '0' ? '' : ` at :${minute.padStart(2, '0')}`}`,
  daily: ({ time }) => `every day at ${time}`,
  weekly: ({ weekdays, time }) => `${daysText(weekdays)} at ${time}`,
  monthly: ({ monthDay, time }) => `monthly on the ${monthDay.toLowerCase()} at ${time}`,
  interval: intervalText,
  once: ({ moment }) => `once at ${moment.replace('T', ' ')}`,
  fields: ({ fields }) =>
    FIELDS.filter((name) => fields[name])
      .map((name) => `${name}=${fields[name]}`)
      .join(' '),
  expression: ({ expression }) => expression,
};

export const planText = (plan: Plan) => WRITERS[plan.mode](plan);

/** The other spellings that people often use, as the builder writes them. */
function usualSpelling(text: string): string {
  return text
    .replace(/^(every )?weekdays? at/, 'mon-fri at')
    .replace(/^every (mon|tue|wed|thu|fri|sat|sun)(s|nes|rs|ur)?(day)? at/, '$1 at')
    .replace(/ at (\d:\d\d)$/, ' at 0$1');
}

function daysIn(text: string): number[] {
  const [first = -1, last] = text.split('-').map((name) => SHORT_DAYS.indexOf(name));
  return ALL_DAYS.filter((day) =>
    last === undefined ? text.includes(SHORT_DAYS[day] ?? '') : day >= first && day <= last,
  );
}

/** The controls as far as the text seems to set them. */
function guess(text: string): Plan {
  const find = (pattern: RegExp) => pattern.exec(text)?.slice(1) ?? [];
  const [time = FIRST_PLAN.time] = find(/ at (\d\d:\d\d)$/);
  const [minute = '0'] = find(/ at :0?(\d\d?)$/);
  const [count = FIRST_PLAN.count, unit = 'm'] = find(/^every (\d+)(mo|[smhdwy])\b/);
  const [moment = ''] = find(/ (\d{4}-\d\d-\d\d \d\d:\d\d)/);
  const [opens = '', closes = ''] = find(/ between (\d\d:\d\d) and (\d\d:\d\d)/);
  const weekdays = daysIn(find(/^([a-z,-]+) at/)[0] ?? '');
  const openDays = daysIn(find(/ on ([a-z,-]+)$/)[0] ?? '');
  const fields = FIELDS.map((name) => [name, find(new RegExp(`\\b${name}=(\\S+)`))[0]] as const);
  return {
    ...FIRST_PLAN,
    ...{ time, minute, count, opens, closes },
    unit: unit as Plan['unit'],
    moment: moment.replace(' ', 'T'),
    start: text.includes('starting now') ? 'now' : moment ? 'at' : 'later',
    weekdays: weekdays.length ? weekdays : FIRST_PLAN.weekdays,
    openDays: openDays.length ? openDays : ALL_DAYS,
    monthDay: MONTH_DAYS.find((day) => text.includes(`the ${day.toLowerCase()} at`)) ?? '1st',
    fields: text.includes('=') ? Object.fromEntries(fields) : FIRST_PLAN.fields,
  };
}

/** A text gets controls only if they write it back, so that none of its meaning can go missing. */
export function planOf(text: string): Plan {
  const usual = usualSpelling(text);
  const plan = { ...guess(usual), expression: text };
  const modes = Object.keys(MODES) as Plan['mode'][];
  return { ...plan, mode: modes.find((mode) => WRITERS[mode](plan) === usual) ?? 'expression' };
}
