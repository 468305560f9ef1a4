import { Button, Select } from '../../../ui';
import { useEditing, wordsOf } from '../context';
import { ErrorLine, useRows } from '../fields/Rows';
import { Stray } from '../fields/Stray';
import { isError, isScalar, isWithin, itemsOf, textOf } from '../form';
import { CONTROLS, optionsOf } from './Controls';
import { FIRST_PLAN, MODES, planOf, planText, type Plan } from './plan';

/** The text is written anew only when its own controls change, so it stays as it was typed. */
interface Entry {
  plan: Plan;
  text: string;
}

const entryOf = (plan: Plan): Entry => ({ plan, text: planText(plan) });

function Schedules() {
  const { form, check, isStrict, set } = useEditing();
  const { rows, add } = useRows<Entry>(
    () =>
      itemsOf(form.schedule)
        .map(textOf)
        .map((text) => ({ text, plan: planOf(text) })),
    (entries) =>
      set('/schedule', entries.length > 1 ? entries.map(({ text }) => text) : entries[0]?.text),
  );
  const problems = check?.problems.filter((problem) => isWithin(problem, '/schedule')) ?? [];
  const errorOf = (index: number) =>
    problems
      .filter((problem) => isError(problem) && Number(problem.key.split('/')[2] ?? 0) === index)
      .map(wordsOf)
      .join(' ');
  // With a dialect, the server reads nothing but that dialect's expressions.
  const modes: Record<string, string> = form.dialect ? { expression: MODES.expression } : MODES;
  const options = (rows.length > 1 ? [] : [{ value: 'none', label: 'Only when asked' }]).concat(
    optionsOf(modes),
  );
  return (
    <>
      {(rows.length ? rows : [undefined]).map((row, index) => {
        const { plan, text } = row?.item ?? entryOf(FIRST_PLAN);
        const change = (part: Partial<Plan>) => (row?.change ?? add)(entryOf({ ...plan, ...part }));
        const choose = (mode: string) =>
          mode === 'none'
            ? row?.remove()
            : change({ mode: mode as Plan['mode'], expression: text });
        const mode = form.dialect ? 'expression' : plan.mode;
        const Controls = CONTROLS[mode];
        return (
          <div
            key={index}
            class="editor-schedule"
            role="group"
            aria-label={`Schedule ${index + 1}`}
          >
            <div class="editor-wide editor-beside editor-labelled">
              <Select
                label={index ? 'And also' : 'Run it'}
                options={options}
                value={row ? mode : 'none'}
                onChange={choose}
              />
              {rows.length > 1 && (
                <Button
                  variant="ghost"
                  icon="trash"
                  label={`Remove schedule ${index + 1}`}
                  onClick={row?.remove}
                />
              )}
            </div>
            {row && (
              <Controls
                plan={{ ...plan, expression: text }}
                change={(part) => change({ mode, ...part })}
              />
            )}
            {(isStrict || text) && errorOf(index) && (
              <div class="editor-wide">
                <ErrorLine>{errorOf(index)}</ErrorLine>
              </div>
            )}
          </div>
        );
      })}
      {rows.length > 0 && (
        <div>
          <Button small icon="plus" onClick={() => add(entryOf(FIRST_PLAN))}>
            Add another schedule
          </Button>
        </div>
      )}
    </>
  );
}

export const Builder = () =>
  itemsOf(useEditing().form.schedule).every(isScalar) ? (
    <Schedules />
  ) : (
    <Stray pointer="/schedule" label="Schedule" />
  );
