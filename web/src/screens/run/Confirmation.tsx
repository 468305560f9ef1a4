import { useState } from 'preact/hooks';
import { api, path, useApi, useCan } from '../../api';
import { formatNumber, plural, sentence } from '../../lib/format';
import { ActionButton, Card, ConfirmButton, Icon, SearchField } from '../../ui';
import { Counts } from './Summary';
import type { Deletions, WholeRun } from './types';

const MAX_DRAWN_ROWS = 100;

const useDeletions = (id: number | null) =>
  useApi<Deletions>(id ? path`/runs/${id}/deletions` : null, {}, { live: false });

/** It stays a table on a phone too, since rows are compared by their columns. */
function DoomedRows({ deletions: { columns, rows, counts } }: { deletions: Deletions }) {
  const [typed, setTyped] = useState('');
  const words = typed.trim().toLowerCase();
  const found = rows.filter((row) =>
    row.some((value) => (value ?? '').toLowerCase().includes(words)),
  );
  const drawn = found.slice(0, MAX_DRAWN_ROWS);
  const searched =
    rows.length < counts.deleted
      ? `the first ${formatNumber(rows.length)} of ${formatNumber(counts.deleted)}`
      : `all ${formatNumber(rows.length)}`;
  return (
    <div class="stack tight">
      <div class="row">
        <h3 class="run-doomed-title">Rows that would be deleted</h3>
        {rows.length > 10 && <SearchField label="Find a row" value={typed} onChange={setTyped} />}
      </div>
      <div class="run-doomed" role="group" aria-label="Rows that would be deleted" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {columns.map((name) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {drawn.map((row, index) => (
              <tr key={index}>
                {row.map((value, at) => (
                  <td key={at}>{value ?? <span class="muted">–</span>}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="muted small" role="status">
        {words
          ? `${plural(found.length, 'match', 'matches')} among ${searched}.`
          : `Showing ${formatNumber(drawn.length)} of ${plural(counts.deleted, 'row')}.`}
      </p>
    </div>
  );
}

export function DryRunDeletions({ run }: { run: WholeRun }) {
  const { data } = useDeletions(run.id);
  return data ? (
    <Card>
      <DoomedRows deletions={data} />
    </Card>
  ) : null;
}

function Answers({ run, deletions }: { run: WholeRun; deletions: Deletions | undefined }) {
  const rows = deletions && plural(deletions.counts.deleted, 'row');
  return (
    <div class="row run-answers">
      <ActionButton
        icon="close"
        action={() => api.post(path`/runs/${run.id}/reject`)}
        done="Rejected. The run goes no further."
      >
        Reject
      </ActionButton>
      <ConfirmButton
        variant="primary"
        icon="check"
        question={deletions ? `Delete ${rows} from ${deletions.table}?` : `Let ${run.job} go on?`}
        consequence={
          deletions
            ? 'The import goes on and deletes them. Duly cannot undo that.'
            : sentence(run.message ?? '')
        }
        submit={deletions ? `Delete ${rows}` : 'Go on'}
        action={() => api.post(path`/runs/${run.id}/confirm`, { question: run.message })}
        done="Confirmed. The run goes on."
      >
        Confirm
      </ConfirmButton>
    </div>
  );
}

const planned = ({ counts }: Deletions) => ({
  'To delete': counts.deleted,
  'To add': counts.created,
  'To update': counts.updated,
  Unchanged: counts.unchanged,
  ...(counts.rejected > 0 && { 'Bad rows': counts.rejected }),
});

/** What a run asks, what saying yes would do, and the two answers. */
export function Question({ run }: { run: WholeRun }) {
  const canAnswer = useCan('operator');
  const isImport = run.kind === 'import';
  const { data: deletions, error } = useDeletions(canAnswer && isImport ? run.id : null);
  return (
    <section class="card card-body stack run-question tone-warn" aria-label="Confirmation">
      <div class="stack tight">
        <p class="toned">
          <Icon name="question" /> <strong>This run is waiting for your answer</strong>
        </p>
        <h2 class="run-message">
          {deletions
            ? `It would delete ${formatNumber(deletions.counts.deleted)} of the ${plural(deletions.table_rows, 'row')} in ${deletions.table}.`
            : sentence(run.message ?? '')}
        </h2>
        <p class="muted">
          {isImport && 'Nothing has been changed yet. If the file is incomplete, reject the run. '}
          Without an answer it is cancelled after 7 days, or when the job next runs.
        </p>
      </div>
      {deletions && (
        <>
          <Counts counts={planned(deletions)} />
          <DoomedRows deletions={deletions} />
        </>
      )}
      {error && (
        <p class="muted">
          The rows cannot be shown here, but the output below names the first of them.{' '}
          {sentence(error.message)}
        </p>
      )}
      {canAnswer ? (
        <Answers run={run} deletions={deletions} />
      ) : (
        <p>An operator or an administrator can answer.</p>
      )}
    </section>
  );
}
