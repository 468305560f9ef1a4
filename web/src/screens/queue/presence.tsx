import { Badge, type Column } from '../../ui';

/** Whether a node or a handler is there now. */
export const presenceColumn = (liveWord: string): Column<{ live: boolean }> => ({
  title: 'State',
  narrow: true,
  phone: 'aside',
  cell: ({ live }) =>
    live ? (
      <Badge tone="good" icon="success">
        {liveWord}
      </Badge>
    ) : (
      <Badge icon="power">Away</Badge>
    ),
});
