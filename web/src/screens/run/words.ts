import type { Run } from '../../api';

export const TRIGGERS: Record<Run['trigger'], string> = {
  schedule: 'On schedule',
  catch_up: 'Catching up',
  backfill: 'Backfill',
  manual: 'By hand',
  after: 'After another job',
  boot: 'At start-up',
};
