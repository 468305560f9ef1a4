import { useMemo, useState } from 'preact/hooks';
import { path } from '../../api';
import { formatDuration, plural } from '../../lib/format';
import { navigate } from '../../lib/router';
import { Card, Icon, RUN_STATES, Time, useZone } from '../../ui';
import { Plot } from './Plot';
import type { Point, Times } from './types';

const seconds = (value: number) => formatDuration(value * 1000);
const wentWrong = ({ state }: Point) => RUN_STATES[state].tone === 'bad';

interface TrendProps {
  title: string;
  points: Point[];
  measure: 'duration_seconds' | 'late_seconds';
  usual?: number | null;
  zone: string;
}

function Trend({ title, points, measure, usual, zone }: TrendProps) {
  const [index, setIndex] = useState<number | null>(null);
  const data = useMemo(
    (): [number[], ...(number | null)[][]] => [
      points.map((point) => Date.parse(point.started_at) / 1000),
      points.map((point) => point[measure]),
      points.map((point) => (wentWrong(point) ? point[measure] : null)),
    ],
    [points, measure],
  );
  const values = points.flatMap((point) => point[measure] ?? []).sort((a, b) => a - b);
  const summary = `Usually ${seconds(usual ?? values[values.length >> 1] ?? 0)}, at most ${seconds(values.at(-1) ?? 0)}`;
  const point = points[index ?? -1];
  const open = (at: number) => points[at] && navigate(path`/runs/${points[at].id}`);
  return (
    <figure>
      <figcaption>
        <h3>{title}</h3>
        <p class="muted small truncate">
          {point ? (
            <>
              {seconds(point[measure] ?? 0)} · <Time at={point.started_at} zone={zone} /> ·{' '}
              {RUN_STATES[point.state].word}
            </>
          ) : (
            summary
          )}
        </p>
      </figcaption>
      <Plot
        label={`${title}: ${summary}`}
        zone={useZone(zone)}
        data={data}
        onPoint={setIndex}
        onOpen={open}
      />
    </figure>
  );
}

export function Trends({ times, zone }: { times: Times; zone: string }) {
  const points = useMemo(
    () => [...times.past].sort((a, b) => a.started_at.localeCompare(b.started_at)),
    [times],
  );
  const failures = points.filter(wentWrong).length;
  return (
    <Card
      title="Duration and lateness"
      subtitle={`Of the last ${plural(points.length, 'run')}`}
      actions={
        failures > 0 && (
          <span class="small tone-bad toned">
            <Icon name="failure" /> {failures} failed
          </span>
        )
      }
    >
      <div class="job-pair">
        <Trend
          title="How long it took"
          measure="duration_seconds"
          usual={times.usual_duration_seconds}
          {...{ points, zone }}
        />
        <Trend title="How late it started" measure="late_seconds" {...{ points, zone }} />
      </div>
    </Card>
  );
}
