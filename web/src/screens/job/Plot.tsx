import 'uplot/dist/uPlot.min.css';

import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import uPlot from 'uplot';
import { formatClock, formatDuration, timeParts } from '../../lib/format';
import { theme, tokenColor } from '../../lib/preferences';
import { useStore } from '../../lib/store';

const HEIGHT_PX = 150;
const DAY_S = 86_400;

/** Steps between ticks that are round as durations, in seconds. */
const STEPS = [
  0.001,
  0.002,
  0.005,
  0.01,
  0.02,
  0.05,
  0.1,
  0.2,
  0.5,
  1,
  2,
  5,
  10,
  15,
  30,
  60,
  120,
  300,
  600,
  900,
  1800,
  3600,
  7200,
  21_600,
  43_200,
  ...[1, 2, 7, 30, 365].map((days) => days * DAY_S),
];

interface PlotProps {
  label: string;
  zone: string;
  /** Times in seconds; the values; and again those of the runs that went wrong. */
  data: uPlot.AlignedData;
  onPoint: (index: number | null) => void;
  onOpen: (index: number) => void;
}

function timeLabel(seconds: number, stepS: number, zone: string): string {
  const { day, month } = timeParts(seconds * 1000, zone);
  const clock = formatClock(seconds * 1000, zone, stepS < 60);
  return stepS >= DAY_S || /^00:00(:00)?$/.test(clock) ? `${day} ${month}` : clock;
}

/** For a zone that the browser does not know, ticks fall on its own round hours. */
function localDate(seconds: number, zone: string): Date {
  try {
    return uPlot.tzDate(new Date(seconds * 1000), zone);
  } catch {
    return new Date(seconds * 1000);
  }
}

function optionsFor(
  element: HTMLElement,
  zone: string,
  onPoint: PlotProps['onPoint'],
): uPlot.Options {
  const [line, bad, grid, ink] = ['--accent', '--bad-mark', '--border', '--text-muted'].map(
    tokenColor,
  );
  const axis = {
    stroke: ink,
    font: `11px ${getComputedStyle(element).fontFamily}`,
    ticks: { show: false },
  };
  return {
    width: element.clientWidth,
    height: HEIGHT_PX,
    padding: [8, 16, 0, 0],
    legend: { show: false },
    tzDate: (seconds) => localDate(seconds, zone),
    cursor: { y: false, drag: { x: false }, sync: { key: 'job' } },
    scales: { y: { range: (_, __, most) => [0, Math.max(most * 1.1, 0.01)] } },
    axes: [
      {
        ...axis,
        size: 26,
        space: 70,
        grid: { show: false },
        values: (_, ticks, __, ___, step) => ticks.map((tick) => timeLabel(tick, step, zone)),
      },
      {
        ...axis,
        size: 64,
        space: 32,
        incrs: STEPS,
        grid: { stroke: grid, width: 1 },
        values: (_, ticks) => ticks.map((tick) => (tick ? formatDuration(tick * 1000) : '0')),
      },
    ],
    series: [
      {},
      {
        stroke: line,
        width: 1.5,
        spanGaps: true,
        fill: line?.replace(/^rgb(.*)\)$/, 'rgba$1, 0.08)'),
        points: { size: 4, fill: line },
      },
      { stroke: bad, paths: () => null, points: { show: true, size: 7, fill: bad } },
    ],
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? null)] },
  };
}

/** Changes whenever the colour tokens do. */
function useColourScheme(): string {
  const [isDark, setDark] = useState<boolean>();
  useEffect(() => {
    const query = matchMedia('(prefers-color-scheme: dark)');
    query.onchange = () => setDark(query.matches);
    return () => void (query.onchange = null);
  }, []);
  return `${useStore(theme)} ${isDark}`;
}

export function Plot({ label, zone, data, onPoint, onOpen }: PlotProps) {
  const element = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const scheme = useColourScheme();
  useLayoutEffect(() => {
    const frame = element.current;
    if (!frame) return;
    const made = (plot.current = new uPlot(optionsFor(frame, zone, onPoint), [[], [], []], frame));
    const observer = new ResizeObserver(
      () =>
        made.width !== frame.clientWidth &&
        made.setSize({ width: frame.clientWidth, height: HEIGHT_PX }),
    );
    observer.observe(frame);
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [zone, scheme, onPoint]);
  useLayoutEffect(() => plot.current?.setData(data), [data, zone, scheme, onPoint]);
  function open() {
    const index = plot.current?.cursor.idx;
    if (typeof index === 'number') onOpen(index);
  }
  return <div class="job-plot" role="img" aria-label={label} ref={element} onClick={open} />;
}
