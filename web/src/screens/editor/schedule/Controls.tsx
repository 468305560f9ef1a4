/** The controls of each mode of the builder. */
import type { JSX } from 'preact';
import { Select, TextField } from '../../../ui';
import { wordFor } from '../looks';
import { DAYS, FIELDS, hasWindow, MONTH_DAYS, UNITS, type Plan } from './plan';

interface Props {
  plan: Plan;
  change: (part: Partial<Plan>) => void;
}

export const optionsOf = <T extends string>(words: Record<T, string>) =>
  (Object.entries(words) as [T, string][]).map(([value, label]) => ({ value, label }));

const STARTS = { later: 'After one period', now: 'When switched on', at: 'At a date and time' };

type TextKey = 'minute' | 'time' | 'count' | 'moment' | 'opens' | 'closes';

function Input({
  plan,
  change,
  name,
  label,
  type,
}: Props & { name: TextKey; label: string; type: string }) {
  return (
    <div class={type === 'datetime-local' ? 'editor-wide' : undefined}>
      <TextField
        {...{ label, type }}
        value={plan[name]}
        onChange={(text) => change({ [name]: text })}
      />
    </div>
  );
}

/** The last day that is left cannot be taken away. */
function Days({ plan, change, name }: Props & { name: 'weekdays' | 'openDays' }) {
  const days = plan[name];
  const toggled = (day: number) =>
    days.includes(day) ? days.filter((each) => each !== day || days.length === 1) : [...days, day];
  return (
    <fieldset class="editor-rows editor-wide">
      <legend class="field-label">Days</legend>
      <div class="editor-days">
        {DAYS.map((word, day) => (
          <label key={word} class="editor-tile">
            <input
              type="checkbox"
              aria-label={word}
              checked={days.includes(day)}
              onChange={() => change({ [name]: toggled(day) })}
            />
            {word.slice(0, 3)}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

const At = (props: Props) => <Input {...props} name="time" label="At" type="time" />;

const Moment = (props: Props) => (
  <Input {...props} name="moment" label="Date and time" type="datetime-local" />
);

function Interval(props: Props) {
  const { plan, change } = props;
  return (
    <>
      <Input {...props} name="count" label="Every" type="number" />
      <Select
        label="Period"
        options={optionsOf(UNITS)}
        value={plan.unit}
        onChange={(unit) => change({ unit })}
      />
      <div class="editor-wide">
        <Select
          label="First run"
          options={optionsOf(STARTS)}
          value={plan.start}
          onChange={(start) => change({ start })}
        />
      </div>
      {plan.start === 'at' && <Moment {...props} />}
      {hasWindow(plan) && (
        <>
          <Input {...props} name="opens" label="Only between" type="time" />
          <Input {...props} name="closes" label="and" type="time" />
          <Days {...props} name="openDays" />
        </>
      )}
    </>
  );
}

const DateFields = ({ plan, change }: Props) => (
  <div class="editor-wide stack tight">
    <div class="editor-date-fields">
      {FIELDS.map((name) => (
        <TextField
          key={name}
          label={wordFor(name)}
          value={plan.fields[name] ?? ''}
          onChange={(text) => change({ fields: { ...plan.fields, [name]: text.trim() } })}
        />
      ))}
    </div>
    <p class="field-notes">
      Leave empty what does not matter. A field takes a number, a list such as 1,15 or a range such
      as 8-18. Weekday 0 is Sunday.
    </p>
  </div>
);

const Expression = ({ plan, change }: Props) => (
  <div class="editor-wide">
    <TextField
      label="Expression"
      hint="cron, Quartz, systemd, or words such as “10m after each run”"
      mono
      autocomplete="off"
      placeholder="*/15 8-18 * * mon-fri"
      value={plan.expression}
      onChange={(expression) => change({ expression })}
    />
  </div>
);

export const CONTROLS: Record<Plan['mode'], (props: Props) => JSX.Element> = {
  hourly: (props) => <Input {...props} name="minute" label="At minute" type="number" />,
  daily: At,
  weekly: (props) => (
    <>
      <Days {...props} name="weekdays" />
      <At {...props} />
    </>
  ),
  monthly: (props) => (
    <>
      <Select
        label="On the"
        options={MONTH_DAYS}
        value={props.plan.monthDay}
        onChange={(monthDay) => props.change({ monthDay })}
      />
      <At {...props} />
    </>
  ),
  interval: Interval,
  once: Moment,
  fields: DateFields,
  expression: Expression,
};
