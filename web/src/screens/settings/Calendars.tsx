import { formatNumber } from '../../lib/format';
import { Tag, TextArea } from '../../ui';
import { Declarations, type Kind } from './Declarations';

const SHOWN_ENTRIES = 6;

const CALENDARS: Kind<{ entries: string[] }> = {
  key: 'calendars',
  noun: 'calendar',
  title: 'Calendars',
  icon: 'calendar',
  about:
    'Days and hours that jobs can leave out, such as holidays. The one named “peak” is shown on the timeline.',
  example: 'holidays',
  blank: { entries: [] },
  columns: [
    {
      title: 'Days and hours',
      phone: 'full',
      cell: ({ value: { entries } }) => (
        <div class="row">
          {entries.slice(0, SHOWN_ENTRIES).map((entry) => (
            <Tag key={entry}>{entry}</Tag>
          ))}
          {entries.length > SHOWN_ENTRIES && (
            <span class="muted">and {formatNumber(entries.length - SHOWN_ENTRIES)} more</span>
          )}
        </div>
      ),
    },
  ],
  Fields: ({ value, onChange, errorAt }) => (
    <TextArea
      mono
      rows={8}
      label="Days and hours"
      hint="One on each line: a day (2027-05-01), a range of days (2027-12-24..2027-12-26) or hours of every day (17:00-22:00)."
      error={errorAt(/^(\/\d+)?$/)}
      value={value.entries.join('\n')}
      onChange={(text) => onChange({ entries: text.split('\n') })}
    />
  ),
  tidy: ({ entries }) => ({ entries: entries.map((entry) => entry.trim()).filter(Boolean) }),
};

export const Calendars = () => <Declarations kind={CALENDARS} />;
