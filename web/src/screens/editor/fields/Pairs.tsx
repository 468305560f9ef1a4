import { Button } from '../../../ui';
import { useKey, type KeyProps } from '../context';
import { isMapping, textOf } from '../form';
import type { Value } from '../types';
import { Text } from './Plain';
import { Rows, useRows } from './Rows';
import { TextOrSecret } from './Secret';

type Pair = [name: string, value: Value | undefined];

export function PairsField({ isColumns, ...props }: KeyProps & { isColumns?: boolean }) {
  const { value, change, field } = useKey(props);
  const { rows, add } = useRows<Pair>(
    () => Object.entries(isMapping(value) ? value : {}),
    (pairs) => {
      const filled = pairs.filter(([name, each]) => name || each);
      change(filled.length ? Object.fromEntries(filled) : undefined);
    },
  );
  const names = rows.map(({ item: [name] }) => name);
  const repeated = names.find((name, index) => name && names.indexOf(name) < index);
  const [left, right] = isColumns ? ['Column', 'Name in the file'] : ['Name', 'Value'];
  return (
    <Rows
      {...field}
      conflict={repeated && `“${repeated}” is there twice.`}
      add={
        isColumns ? 'Add a column' : props.row.name === 'env' ? 'Add a variable' : 'Add a header'
      }
      onAdd={() => add(['', ''])}
    >
      {rows.map(({ id, item: [name, each], change, remove }, index) => {
        const about = (label: string) => ({
          label: `${label} ${index + 1}`,
          placeholder: label,
          hideLabel: true,
          mono: true,
          onChange: (next: Value) => change([name, next]),
        });
        return (
          <div key={id} class="editor-pair">
            <Text {...about(left)} value={name} onChange={(next) => change([next, each])} />
            {isColumns ? (
              <Text {...about(right)} value={textOf(each)} />
            ) : (
              <TextOrSecret {...about(right)} value={each} />
            )}
            <Button
              variant="ghost"
              icon="trash"
              label={`Remove ${name || 'this row'}`}
              onClick={remove}
            />
          </div>
        );
      })}
    </Rows>
  );
}

export const ColumnsField = (props: KeyProps) => <PairsField {...props} isColumns />;
