import type { ComponentChildren } from 'preact';
import { Badge, Icon } from '../../ui';
import { useEditing, type KeyProps } from './context';
import { isError, isWithin, valueAt } from './form';
import { lookOf } from './looks';

/** Fields that few jobs need. Closed, it names those that are set, and says if one is wrong. */
export function Fold({
  title,
  keys,
  children,
}: {
  title: string;
  keys: KeyProps[];
  children: ComponentChildren;
}) {
  const { form, check } = useEditing();
  const filled = keys.filter(({ pointer }) => valueAt(form, pointer) !== undefined);
  const isFaulty = check?.problems.some(
    (problem) => isError(problem) && filled.some(({ pointer }) => isWithin(problem, pointer)),
  );
  return (
    <details class="editor-fold">
      <summary>
        <Icon name="right" />
        <strong class="nowrap">{title}</strong>
        <span class="muted small truncate grow">
          {filled.map(({ pointer, row }) => lookOf(pointer, row).label).join(' · ')}
        </span>
        {isFaulty && (
          <Badge tone="bad" icon="warning">
            Check
          </Badge>
        )}
      </summary>
      <div class="stack">{children}</div>
    </details>
  );
}
