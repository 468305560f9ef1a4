import { useMe, type Run, type Timestamp } from '../api';
import { now, useNow } from '../lib/clock';
import { formatClock, formatDay, formatDuration, formatFullTime, formatSpan } from '../lib/format';
import { zoneChoice } from '../lib/preferences';
import { useStore } from '../lib/store';

const MY_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The zone that the reader has chosen. Where no job's is given, the store's stands in. */
export function useZone(jobZone?: string | null): string {
  const { timezone } = useMe();
  return { job: jobZone ?? timezone, mine: MY_ZONE, utc: 'UTC' }[useStore(zoneChoice)];
}

interface TimeProps {
  at: Timestamp | null | undefined;
  /** The job's. */
  zone?: string | null;
}

const Nothing = () => <span class="muted">–</span>;

function Stamp({ at, zone, children }: { at: Timestamp; zone: string; children: string }) {
  // Worked out when it is wanted, since a table has hundreds of these.
  const explain = ({ currentTarget }: { currentTarget: HTMLElement }) =>
    (currentTarget.title = formatFullTime(Date.parse(at), zone));
  return (
    <time class="nowrap numeric" dateTime={at} onPointerEnter={explain}>
      {children}
    </time>
  );
}

/** "Today 14:05". A time in another zone than the rest of the page names its zone. */
export function Time({ at, zone: jobZone, seconds }: TimeProps & { seconds?: boolean }) {
  const [zone, usualZone] = [useZone(jobZone), useZone()];
  if (!at) return <Nothing />;
  const ms = Date.parse(at);
  const place = zone === usualZone ? '' : ` ${zone.replace(/.*\//, '').replaceAll('_', ' ')}`;
  return (
    <Stamp
      at={at}
      zone={zone}
    >{`${formatDay(ms, zone, now())} ${formatClock(ms, zone, seconds)}${place}`}</Stamp>
  );
}

function Ticking({ at, zone: jobZone, words }: TimeProps & { words: (aheadMs: number) => string }) {
  const [zone, nowMs] = [useZone(jobZone), useNow()];
  return at ? (
    <Stamp at={at} zone={zone}>
      {words(Date.parse(at) - nowMs)}
    </Stamp>
  ) : (
    <Nothing />
  );
}

/** "5 min ago". */
export const Ago = (props: TimeProps) => (
  <Ticking
    {...props}
    words={(aheadMs) => (aheadMs > -5000 ? 'just now' : `${formatSpan(-aheadMs, 1)} ago`)}
  />
);

function countdownWords(aheadMs: number): string {
  if (aheadMs > 0)
    return `in ${formatSpan(aheadMs + 999, aheadMs > 600_000 && aheadMs < 3_599_000 ? 1 : 2)}`;
  return aheadMs > -15_000 ? 'now' : `${formatSpan(-aheadMs, 1)} late`;
}

/** "in 4 min 12 s", and then "now" and "2 min late". */
export const Countdown = (props: TimeProps) => <Ticking {...props} words={countdownWords} />;

export const Duration = ({ ms }: { ms: number | null | undefined }) =>
  ms == null ? <Nothing /> : <span class="nowrap numeric">{formatDuration(ms)}</span>;

/** How long a run took, or has been going. */
export function RunDuration({ run }: { run: Pick<Run, 'state' | 'started_at' | 'finished_at'> }) {
  const { state, started_at, finished_at } = run;
  if (started_at && finished_at)
    return <Duration ms={Date.parse(finished_at) - Date.parse(started_at)} />;
  return (
    <Ticking
      at={state === 'running' ? started_at : null}
      words={(aheadMs) => formatSpan(Math.max(-aheadMs, 0))}
    />
  );
}
