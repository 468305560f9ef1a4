import { Component } from 'preact';
import { formatBytes } from '../../../lib/format';
import { classOf, PLAIN } from './ansi';
import type { Row } from './rows';

interface LineProps {
  row: Row;
  /** Has the flag `g`. */
  pattern: RegExp | null;
  isCurrent: boolean;
}

/** The row, cut wherever its look changes and wherever a match begins or ends. */
function parts({ text, looks = [] }: Row, pattern: RegExp | null) {
  const edges = pattern
    ? [...text.matchAll(pattern)].flatMap(({ index, 0: found }) => [index, index + found.length])
    : [];
  const cuts = [...new Set([0, ...looks.map(({ at }) => at), ...edges])].sort((a, b) => a - b);
  let [look, edge] = [0, 0];
  return cuts.map((at, index) => {
    while ((looks[look]?.at ?? Infinity) <= at) look++;
    while ((edges[edge] ?? Infinity) <= at) edge++;
    const part = text.slice(at, cuts[index + 1]);
    const classes = classOf(looks[look - 1]?.look ?? PLAIN);
    if (edge % 2) return <mark>{part}</mark>;
    return classes ? <span class={classes}>{part}</span> : part;
  });
}

/** A class, so that rows which have not changed are not drawn again. */
export class Line extends Component<LineProps> {
  override shouldComponentUpdate({ row, pattern, isCurrent }: LineProps) {
    return (
      row !== this.props.row || pattern !== this.props.pattern || isCurrent !== this.props.isCurrent
    );
  }

  override render({ row, pattern, isCurrent }: LineProps) {
    if (row.gap)
      return <div class="log-gap">{formatBytes(row.gap)} of output were not kept here</div>;
    return <div class={isCurrent ? 'log-line log-current' : 'log-line'}>{parts(row, pattern)}</div>;
  }
}
