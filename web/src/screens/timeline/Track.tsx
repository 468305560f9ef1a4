import { useMemo, useState } from 'preact/hooks';
import { plural } from '../../lib/format';
import { navigate } from '../../lib/router';
import { BarDetails } from './BarDetails';
import { ALL_LOOKS, LOOKS, lookOf, type Look } from './looks';
import type { Scale } from './scale';
import type { Bar, Row } from './types';

const HEIGHT_PX = 36;
const LEAST_BAR_PX = 3;
/** How far from a bar a pointer still means it. */
const REACH_PX = 10;
const TIP_PX = 272;

interface Shape {
  bar: Bar;
  look: Look;
  left: number;
  width: number;
}

function shapesOf(row: Row, scale: Scale): Shape[] {
  const shapes = row.bars.map((bar) => {
    const width = Math.max(scale.x(bar.to) - scale.x(bar.from), LEAST_BAR_PX);
    return {
      bar,
      look: lookOf(bar),
      left: Math.min(scale.x(bar.from), scale.width - width),
      width,
    };
  });
  return shapes.sort((a, b) => a.left - b.left);
}

/** A stretch of many runs is a thin band, so that it is not taken for one long run. A collision has a diamond. */
function outline({ bar, look, left, width }: Shape): string {
  const diamond =
    look === 'collides' ? `M${left + LEAST_BAR_PX / 2} ${HEIGHT_PX / 2 - 5}l5 5-5 5-5-5z` : '';
  const height = LOOKS[look].height - (bar.count > 1 && width > 3 * LEAST_BAR_PX ? 8 : 0);
  return `M${left + 1} ${(HEIGHT_PX - height) / 2 + 1}h${width - 2}v${height - 2}h${2 - width}z${diamond}`;
}

/** Of the shapes within reach, a short one wins, since a long one can be had elsewhere. */
function shapeAt(shapes: Shape[], x: number): number {
  const cost = ({ left, width }: Shape) => {
    const distance = Math.max(left - x, x - left - width, 0);
    return distance > REACH_PX ? Infinity : distance + Math.min(width, REACH_PX) / 2;
  };
  const costs = shapes.map(cost);
  const least = Math.min(...costs);
  return least === Infinity ? -1 : costs.indexOf(least);
}

function summary({ name, bars }: Row): string {
  const counts = ALL_LOOKS.map((look) => ({
    look,
    count: bars.reduce((sum, bar) => sum + (lookOf(bar) === look ? bar.count : 0), 0),
  }));
  const parts = counts
    .filter(({ count }) => count)
    .map(({ look, count }) => `${LOOKS[look].word}: ${plural(count, 'run')}`);
  return [name, ...parts, 'The left and right arrow keys go through them'].join('. ');
}

function Unlisted({ left, right }: { left: number; right: number }) {
  return (
    <span
      class="track-unlisted"
      style={{ left, width: right - left }}
      title="Too many runs to draw; choose a shorter period"
    />
  );
}

/** One job's bars. They are a path for each look, since a page can have thousands. */
export function Track({ row, scale }: { row: Row; scale: Scale }) {
  const shapes = useMemo(() => shapesOf(row, scale), [row, scale]);
  const [index, setIndex] = useState(-1);
  const chosen = shapes[index];
  const indexAt = (event: MouseEvent & { currentTarget: HTMLElement }) =>
    shapeAt(shapes, event.clientX - event.currentTarget.getBoundingClientRect().left);

  function open(bar?: Bar) {
    if (bar && bar.state !== 'planned') navigate(`/runs/${bar.run}`);
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) setIndex(Math.min(Math.max(index + step, 0), shapes.length - 1));
    else if (event.key === 'Enter') open(chosen?.bar);
    else if (event.key === 'Escape') setIndex(-1);
  }

  return (
    <div
      class={chosen && chosen.bar.state !== 'planned' ? 'track track-on-run' : 'track'}
      role="group"
      aria-label={summary(row)}
      tabIndex={0}
      onPointerMove={(event) => setIndex(indexAt(event))}
      onPointerLeave={(event) => event.pointerType === 'mouse' && setIndex(-1)}
      onClick={(event) => (indexAt(event) === index ? open(chosen?.bar) : setIndex(indexAt(event)))}
      onBlur={() => setIndex(-1)}
      onKeyDown={onKeyDown}
    >
      {row.more_before && <Unlisted left={0} right={scale.x(row.more_before)} />}
      {row.more_from && <Unlisted left={scale.x(row.more_from)} right={scale.width} />}
      <svg width={scale.width} height={HEIGHT_PX} aria-hidden="true">
        {ALL_LOOKS.map((look) => (
          <path
            key={look}
            class={`look-${look}`}
            d={shapes
              .filter((shape) => shape.look === look)
              .map(outline)
              .join('')}
          />
        ))}
        {chosen && <path class="track-chosen" d={outline(chosen)} />}
      </svg>
      <div aria-live="polite">
        {chosen && (
          <div
            class="track-tip"
            style={{
              left: Math.max(Math.min(chosen.left - TIP_PX / 2, scale.width - TIP_PX), 0),
              width: TIP_PX,
            }}
          >
            <BarDetails job={row.name} bar={chosen.bar} />
          </div>
        )}
      </div>
    </div>
  );
}
