import { useState } from 'preact/hooks';
import { useApi } from '../../../api';
import { Button } from '../../../ui';
import { useEditing, useKey, type KeyProps } from '../context';
import { itemsOf, textOf } from '../form';
import { Text } from './Plain';

const MOST_SUGGESTIONS = 12;

const split = (text: string) =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);

export function ListField({ suggestions = [], ...props }: KeyProps & { suggestions?: string[] }) {
  const { value, change, field } = useKey(props);
  const [text, setText] = useState(itemsOf(value).map(textOf).join(', '));
  const items = split(text);
  const offered = suggestions.filter((name) => !items.includes(name)).slice(0, MOST_SUGGESTIONS);
  function type(next: string) {
    setText(next);
    change(split(next).length ? split(next) : undefined);
  }
  return (
    <div class="stack tight">
      <Text {...field} value={text} onChange={type} />
      {offered.length > 0 && (
        <div class="row">
          {offered.map((name) => (
            <Button key={name} small icon="plus" onClick={() => type([...items, name].join(', '))}>
              {name}
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}

export function HostsField(props: KeyProps) {
  const nodes = useApi<{ name: string; tags: string[] }[]>('/nodes', {}, { live: false });
  const names = new Set(nodes.data?.flatMap(({ name, tags }) => [name, ...tags]));
  return <ListField {...props} suggestions={[...names]} />;
}

export const ExceptionsField = (props: KeyProps) => (
  <ListField {...props} suggestions={Object.keys(useEditing().declared.calendars ?? {})} />
);
