import type { Timestamp } from '../../api';
import { timeParts } from '../../lib/format';
import type { Period } from './types';

const MINUTE_MS = 60_000;
const STEPS_MINUTES = [5, 10, 15, 30, 60, 120, 180, 360, 720, 1440];
const LEAST_TICK_GAP_PX = 52;
/** Every zone is a whole number of these from UTC. */
const ZONE_GRAIN_MINUTES = 15;

/** Turns times into pixels. */
export class Scale {
  private readonly fromMs: number;
  private readonly toMs: number;

  constructor(
    period: Period,
    readonly width: number,
  ) {
    this.fromMs = Date.parse(period.from);
    this.toMs = Date.parse(period.to);
  }

  /** A time outside the period is at its edge. */
  x(time: Timestamp | number): number {
    const ms = typeof time === 'number' ? time : Date.parse(time);
    return Math.min(Math.max((ms - this.fromMs) / (this.toMs - this.fromMs), 0), 1) * this.width;
  }

  /** Round readings of the zone's clock, as many as there is room for. */
  ticks(zone: string): Tick[] {
    const pxPerMinute = (this.width * MINUTE_MS) / (this.toMs - this.fromMs);
    const step = STEPS_MINUTES.find((each) => each * pxPerMinute >= LEAST_TICK_GAP_PX) ?? 1440;
    const strideMs = (step % ZONE_GRAIN_MINUTES ? step : ZONE_GRAIN_MINUTES) * MINUTE_MS;
    const ticks: Tick[] = [];
    for (let ms = Math.ceil(this.fromMs / strideMs) * strideMs; ms < this.toMs; ms += strideMs) {
      const { weekday, day, hour, minute } = timeParts(ms, zone);
      const minutes = Number(hour) * 60 + Number(minute);
      if (minutes % step === 0)
        ticks.push({
          x: this.x(ms),
          isDay: minutes === 0,
          label: minutes ? `${hour}:${minute}` : `${weekday} ${day}`,
        });
    }
    return ticks;
  }
}

export interface Tick {
  x: number;
  isDay: boolean;
  label: string;
}
