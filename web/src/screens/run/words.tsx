import type { Run } from '../../api';

export const TRIGGERS: Record<Run['trigger'], string> = {
  schedule: 'On schedule',
  catch_up: 'Catching up',
  backfill: 'Backfill',
  manual: 'By hand',
  after: 'After another job',
  boot: 'At start-up',
};

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** A sentence of Duly's own, in which backticks mark what is typed. */
export const Prose = ({ text }: { text: string }) => (
  <>{text.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>
);
