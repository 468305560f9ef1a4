// Draws only the rows around the reader's place, and moves them along as the reader scrolls.
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Line } from './Line';
import type { LogText } from './text';

/** On each side of the place, in lines of about a screen's width. */
const REACH_LINES = 150;
const LINE_CHARACTERS = 120;
const AT_END_PX = 8;

/** The row around which to draw; with `show`, it is scrolled to. Null keeps to the end. */
export type Place = { row: number; show?: boolean } | null;

function reach(text: LogText, from: number, step: 1 | -1): number {
  let at = from;
  for (
    let lines = 0;
    lines < REACH_LINES && (step > 0 ? at < text.end : at > text.first);
    at += step
  )
    lines += 1 + Math.floor((text.row(at)?.text.length ?? 0) / LINE_CHARACTERS);
  return at;
}

const rowsOf = (frame: HTMLElement) => [...frame.children] as HTMLElement[];

interface WindowProps {
  text: LogText;
  place: Place;
  pattern: RegExp | null;
  current: number | undefined;
  onMove: (place: Place) => void;
  onTop: () => void;
  onHome: () => void;
}

export function Window({ text, place, pattern, current, onMove, onTop, onHome }: WindowProps) {
  const element = useRef<HTMLDivElement>(null);
  const anchor = useRef({ row: NaN, offsetPx: 0 });
  const shown = useRef<Place>(null);
  const centre = Math.max(Math.min(place?.row ?? Infinity, text.end), text.first);
  const [from, to] = [reach(text, centre, -1), reach(text, centre, 1)];

  /** Notes which row is at the top, so that it can be kept there when others come and go. */
  function noteAnchor(frame: HTMLElement) {
    const rows = rowsOf(frame);
    const index = rows.findIndex((row) => row.offsetTop + row.offsetHeight > frame.scrollTop);
    anchor.current = {
      row: from + index,
      offsetPx: (rows[index]?.offsetTop ?? 0) - frame.scrollTop,
    };
  }

  function wantedTop(frame: HTMLElement): number {
    if (!place) return frame.scrollHeight;
    const isJump = place.show && shown.current !== place;
    const { row, offsetPx } = isJump
      ? { row: centre, offsetPx: frame.clientHeight / 3 }
      : anchor.current;
    const top = rowsOf(frame)[row - from]?.offsetTop;
    return top === undefined ? frame.scrollTop : top - offsetPx;
  }

  const drawn = useRef(from);
  useLayoutEffect(() => {
    const frame = element.current;
    if (!frame) return;
    if (!place || drawn.current !== from || (place.show && shown.current !== place))
      frame.scrollTop = wantedTop(frame);
    [shown.current, drawn.current] = [place, from];
    noteAnchor(frame);
    // A tail that is all one progress bar leaves nothing to scroll.
    if (frame.scrollHeight <= frame.clientHeight) onTop();
  });

  function onScroll({ currentTarget: frame }: { currentTarget: HTMLElement }) {
    noteAnchor(frame);
    const belowPx = frame.scrollHeight - frame.clientHeight - frame.scrollTop;
    const isNearTop = frame.scrollTop < frame.clientHeight;
    const needsRows =
      (isNearTop && from > text.first) || (belowPx < frame.clientHeight && to < text.end);
    const isAtEnd = belowPx < AT_END_PX && to === text.end;
    if (isNearTop && from === text.first && !isAtEnd) onTop();
    if (isAtEnd && !pattern) onMove(null);
    else if (!isAtEnd && (!place || needsRows)) onMove({ row: anchor.current.row });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Home') onHome();
    else if (event.key === 'End') onMove(null);
    else return;
    event.preventDefault();
  }

  return (
    <div
      class="log"
      role="log"
      aria-label="Output"
      aria-live="off"
      tabIndex={0}
      ref={element}
      onScroll={onScroll}
      onKeyDown={onKeyDown}
    >
      {Array.from({ length: to - from }, (_, index) => {
        const row = text.row(from + index);
        return (
          row && (
            <Line
              key={from + index}
              row={row}
              pattern={pattern}
              isCurrent={from + index === current}
            />
          )
        );
      })}
    </div>
  );
}
