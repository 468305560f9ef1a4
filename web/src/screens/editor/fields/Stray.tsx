import { Button, Notice } from '../../../ui';
import { useEditing, wordsOf } from '../context';
import { isError, isWithin, valueAt } from '../form';

/** A key or a value that no control can show. It stays as it is, unless it is removed here. */
export function Stray({ pointer, label }: { pointer: string; label: string }) {
  const { form, check, set } = useEditing();
  const problems = check?.problems.filter((problem) => isWithin(problem, pointer)) ?? [];
  return (
    <div class="editor-wide">
      <Notice
        tone={problems.some(isError) ? 'bad' : 'quiet'}
        title={label}
        actions={
          <Button small icon="trash" label={`Remove ${label}`} onClick={() => set(pointer)}>
            Remove
          </Button>
        }
      >
        <p class="mono editor-stray">{JSON.stringify(valueAt(form, pointer) ?? null)}</p>
        <p>{problems.map(wordsOf).join(' ') || 'This is kept as it is. Change it in the YAML.'}</p>
      </Notice>
    </div>
  );
}
