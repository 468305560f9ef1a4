import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { useNow } from '../../lib/clock';
import { formatDuration } from '../../lib/format';
import { Icon, JobLink, useZone } from '../../ui';
import { ALL_LOOKS, LOOKS } from './looks';
import { Scale } from './scale';
import { Track } from './Track';
import type { TimelinePage } from './types';

/** A label is centred on its line, and left out where it would be cut. */
const LABEL_MARGIN_PX = 20;

function useWidth() {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    setWidth(element.clientWidth);
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return { ref, width };
}

function NowLine({ scale }: { scale: Scale }) {
  const left = scale.x(useNow());
  return left > 0 && left < scale.width ? (
    <span class="chart-now" style={{ left }}>
      <span>Now</span>
    </span>
  ) : null;
}

function Legend({ hasPeak }: { hasPeak: boolean }) {
  return (
    <ul class="chart-legend" aria-label="Legend">
      {ALL_LOOKS.map((look) => (
        <li key={look} class={`look-${look}`}>
          <Icon name={LOOKS[look].icon} />
          {LOOKS[look].word}
        </li>
      ))}
      {hasPeak && (
        <li>
          <span class="chart-peak-sample" />
          Peak hours
        </li>
      )}
    </ul>
  );
}

export function Chart({ page }: { page: TimelinePage }) {
  const { ref, width } = useWidth();
  const zone = useZone();
  const scale = useMemo(() => new Scale(page, width), [page, width]);
  const ticks = useMemo(() => scale.ticks(zone), [scale, zone]);
  return (
    <div class="chart">
      <div class="chart-row chart-head">
        <div class="chart-name">
          <span>Job</span>
          <span>Usually takes</span>
        </div>
        <div class="chart-axis" ref={ref}>
          {ticks
            .filter(({ x }) => x > LABEL_MARGIN_PX && x < width - LABEL_MARGIN_PX)
            .map(({ x, isDay, label }) => (
              <span key={x} class={isDay ? 'chart-day' : undefined} style={{ left: x }}>
                {label}
              </span>
            ))}
        </div>
      </div>
      <div class="chart-body">
        <div class="chart-backdrop" aria-hidden="true">
          {page.peak.map(({ from, to }) => (
            <span
              key={from}
              class="chart-peak"
              style={{ left: scale.x(from), width: scale.x(to) - scale.x(from) }}
            />
          ))}
          {ticks.map(({ x, isDay }) => (
            <span
              key={x}
              class={isDay ? 'chart-line chart-day' : 'chart-line'}
              style={{ left: x }}
            />
          ))}
          <NowLine scale={scale} />
        </div>
        {page.items.map((row) => (
          <div key={row.name} class="chart-row">
            <div class="chart-name">
              <span class="truncate" title={row.name}>
                <JobLink name={row.name} />
              </span>
              <span class="muted small nowrap numeric">
                {row.usual_duration_seconds !== null &&
                  formatDuration(row.usual_duration_seconds * 1000)}
              </span>
            </div>
            {width > 0 && <Track row={row} scale={scale} />}
          </div>
        ))}
      </div>
      <Legend hasPeak={page.peak.length > 0} />
    </div>
  );
}
