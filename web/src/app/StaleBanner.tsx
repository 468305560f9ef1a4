import { lostAt } from '../api/events';
import { outdated } from '../api/useApi';
import { useNow } from '../lib/clock';
import { useStore } from '../lib/store';
import { Notice, Time } from '../ui';

/** A restart of the service is over sooner than this. */
const TOLERATED_MS = 3000;

function Banner({ since }: { since: number }) {
  if (useNow() - since < TOLERATED_MS) return null;
  return (
    <Notice tone="warn">
      <strong>This page is out of date.</strong> Duly is not answering, so you see how things stood{' '}
      <Time at={new Date(since).toISOString()} seconds />. Trying again…
    </Notice>
  );
}

export function StaleBanner() {
  const since = Math.min(useStore(lostAt) ?? Infinity, ...useStore(outdated).values());
  return (
    <div class="stale" role="status">
      {since < Infinity && <Banner since={since} />}
    </div>
  );
}
