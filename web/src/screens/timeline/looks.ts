import { RUN_STATES, type IconName } from '../../ui';
import type { Bar } from './types';

/** How bars are drawn. A later look covers an earlier one, and the worse are also the taller. */
export const LOOKS = {
  quiet: { word: 'Waiting, skipped or cancelled', icon: 'skip', height: 10 },
  planned: { word: 'Coming', icon: 'clock', height: 14 },
  good: { word: 'Succeeded', icon: 'success', height: 14 },
  busy: { word: 'Running', icon: 'play', height: 14 },
  warn: { word: 'Needs a look', icon: 'warning', height: 20 },
  collides: { word: 'Collides', icon: 'bolt', height: 18 },
  bad: { word: 'Failed', icon: 'failure', height: 24 },
} satisfies Record<string, { word: string; icon: IconName; height: number }>;

export type Look = keyof typeof LOOKS;

export const ALL_LOOKS = Object.keys(LOOKS) as Look[];

export function lookOf(bar: Bar): Look {
  if (bar.state !== 'planned') return RUN_STATES[bar.state].tone;
  return bar.collision ? 'collides' : 'planned';
}

/** `over` is what both runs want, in the API's words. */
export function collisionWords(job: string, other: string, over: string): string {
  if (job === other) return 'overlaps another of its own runs';
  return over === 'the same time'
    ? `runs at the same time as ${other}`
    : `and ${other} both need ${over}`;
}
