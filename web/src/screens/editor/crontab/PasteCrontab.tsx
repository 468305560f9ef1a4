import { useState } from 'preact/hooks';
import { api, useAnswer, useMe } from '../../../api';
import { plural, sentence } from '../../../lib/format';
import { navigate } from '../../../lib/router';
import { ActionButton, Card, Checkbox, Notice, TextArea, toast } from '../../../ui';
import { rowsFor } from '../fields/Plain';
import { isError } from '../form';
import { Lines, type Explanation } from './Lines';

const EXAMPLE = '30 2 * * * /usr/local/bin/backup\n*/15 8-18 * * mon-fri php bin/sync-orders';

/** A card that explains a crontab line by line, and makes jobs of it. For admins. */
export function PasteCrontab() {
  const [text, setText] = useState('');
  const [system, setSystem] = useState(false);
  const [isOn, setOn] = useState(false);
  const { timezone } = useMe();
  const { data, error, isCurrent } = useAnswer<Explanation>(
    '/crontabs/explain',
    text.trim() ? { text, system } : null,
  );
  const count = data?.lines.filter(({ job }) => job && !job.exists).length ?? 0;
  const faultyLines = new Set(data?.problems.filter(isError).map(({ line }) => line)).size;
  async function importJobs() {
    const { added } = await api.post<{ added: string[] }>('/crontabs/import', {
      text,
      system,
      start_off: !isOn,
    });
    toast(`Imported ${plural(added.length, 'job')}, switched ${isOn ? 'on' : 'off'}.`);
    navigate('/jobs');
  }
  return (
    <Card
      title="Paste your crontab"
      subtitle="Each line is explained first. Nothing is saved until you import it."
    >
      <TextArea
        label="Crontab"
        hideLabel
        hint={
          <>
            <code>crontab -l</code> prints yours. Its times are read in {timezone}, unless it sets
            CRON_TZ.
          </>
        }
        error={error && sentence(error.message)}
        mono
        wrap="off"
        autocapitalize="off"
        rows={rowsFor(text, 5)}
        placeholder={EXAMPLE}
        value={text}
        onChange={setText}
      />
      {data && (
        <>
          <Checkbox
            label="Each line names a user, as in /etc/crontab"
            checked={system}
            onChange={setSystem}
          />
          <Lines {...data} />
          {data.problems
            .filter(({ line }) => !line)
            .map(({ message }) => (
              <Notice key={message} tone="warn">
                {sentence(message)}
              </Notice>
            ))}
          <div class="row">
            <div class="grow editor-import-choice">
              <Checkbox
                label="Switch them on now"
                hint="First take them out of cron, or each runs twice"
                checked={isOn}
                onChange={setOn}
              />
            </div>
            {faultyLines > 0 && (
              <span class="small toned tone-bad">
                Fix or remove {plural(faultyLines, 'line')} first
              </span>
            )}
            <ActionButton
              variant="primary"
              disabled={!data.valid || !isCurrent || count === 0}
              action={importJobs}
            >
              Import {plural(count, 'job')}
            </ActionButton>
          </div>
        </>
      )}
    </Card>
  );
}
