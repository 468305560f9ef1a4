import { Countdown, Icon, Time } from '../../../ui';
import { isError, isWithin, itemsOf, textOf } from '../form';
import type { Check } from '../types';

const SHIFTS = {
  moved: 'The clocks go forward, so this one is moved',
  first_pass: 'Before the clocks go back',
  second_pass: 'After the clocks go back',
};

/** The schedule in words, and its next times. */
export function Preview({ check }: { check: Check | undefined }) {
  const schedule = check?.schedule;
  const seconds = schedule?.times.some((time) => !time.endsWith(':00Z'));
  const warnings = check?.problems.filter((each) => !isError(each) && isWithin(each, '/schedule'));
  return (
    <aside class="editor-preview stack tight" aria-label="Next times" aria-busy={!check}>
      <p class={schedule ? 'editor-words' : 'muted'} aria-live="polite">
        <Icon name="calendar" />
        {schedule?.description ?? (check && 'The next times appear once the schedule can be read.')}
      </p>
      {schedule?.times.length === 0 && (
        <p class="muted small">
          {warnings?.length
            ? 'Its last day or its exceptions leave it no time.'
            : 'No times are coming.'}
        </p>
      )}
      {schedule && schedule.times.length > 0 && (
        <ol>
          {schedule.times.map((time, index) => {
            const shift = schedule.daylight_saving[time];
            return (
              <li key={time}>
                <Time at={time} zone={schedule.timezone} seconds={seconds} />
                {index === 0 && (
                  <span class="muted">
                    <Countdown at={time} />
                  </span>
                )}
                {shift && <span class="tone-warn toned">{SHIFTS[shift]}</span>}
              </li>
            );
          })}
        </ol>
      )}
      {schedule && (
        <p class="row">
          {itemsOf(check.form?.schedule).map((text, index) => (
            <code key={index}>{textOf(text)}</code>
          ))}
        </p>
      )}
    </aside>
  );
}
