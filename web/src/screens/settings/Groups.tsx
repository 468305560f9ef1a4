import { TextField } from '../../ui';
import { Declarations, type Kind } from './Declarations';

const GROUPS: Kind<{ slots: number | string }> = {
  key: 'groups',
  noun: 'group',
  title: 'Groups',
  icon: 'queue',
  about:
    'Each group has slots of its own on every node, so long work in one never holds up another. A group that is not listed has the node’s usual number.',
  example: 'reports',
  blank: { slots: 2 },
  columns: [{ title: 'Runs at a time', cell: ({ value }) => value.slots }],
  Fields: ({ value, onChange, errorAt }) => (
    <TextField
      label="Runs at a time"
      required
      inputMode="numeric"
      hint="On each node."
      error={errorAt(/^\/slots/)}
      value={String(value.slots)}
      onChange={(slots) => onChange({ slots })}
    />
  ),
};

export const Groups = () => <Declarations kind={GROUPS} />;
