import './log.css';

import { useEffect, useMemo, useState } from 'preact/hooks';
import { apiUrl, path, type Run } from '../../../api';
import { formatBytes, formatNumber } from '../../../lib/format';
import { useDebounced } from '../../../lib/useDebounced';
import { Button, Card, DownloadButton, ErrorState, Loading, SearchField } from '../../../ui';
import { useLog, type LogReader } from './useLog';
import { Window, type Place } from './Window';

const FIRST_ROW = Number.MIN_SAFE_INTEGER;

function useSearch(reader: LogReader, typed: string) {
  const words = useDebounced(typed);
  const pattern = useMemo(
    () => (words ? new RegExp(words.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'), 'gi') : null),
    [words],
  );
  const [chosen, choose] = useState({ pattern, index: 0 });
  const { text, version } = reader;
  const isWaiting = pattern !== null && text.hasEarlier;
  const rows = useMemo(
    () => (pattern && version && !isWaiting ? text.find(pattern) : []),
    [text, version, pattern, isWaiting],
  );
  useEffect(() => void (isWaiting && reader.readEarlier()), [reader, isWaiting]);
  const index = chosen.pattern === pattern ? Math.min(chosen.index, rows.length - 1) : 0;
  const found = rows.length
    ? `${formatNumber(index + 1)} of ${formatNumber(rows.length)}`
    : 'No match';
  return {
    pattern,
    chosen,
    current: rows[index],
    summary: isWaiting ? 'Searching' : found,
    step: (by: number) =>
      rows.length && choose({ pattern, index: (index + by + rows.length) % rows.length }),
  };
}

function Viewer({ reader, isLive }: { reader: LogReader; isLive: boolean }) {
  const { text } = reader;
  const [place, setPlace] = useState<Place>(null);
  const [typed, setTyped] = useState('');
  const [isHoming, setHoming] = useState(false);
  const { pattern, chosen, current, summary, step } = useSearch(reader, typed);
  useEffect(
    () => void (current !== undefined && setPlace({ row: current, show: true })),
    [current, chosen],
  );
  useEffect(() => {
    if (!isHoming) return;
    if (text.hasEarlier) return reader.readEarlier();
    setPlace({ row: FIRST_ROW, show: true });
    setHoming(false);
  }, [isHoming, reader, text.hasEarlier]);
  const toggleFollowing = () => setPlace(place ? null : { row: text.end - 1 });
  return (
    <>
      <div class="row log-tools">
        <div
          class="row log-search"
          onKeyDown={(event) =>
            event.key === 'Enter' &&
            event.target instanceof HTMLInputElement &&
            step(event.shiftKey ? -1 : 1)
          }
        >
          <SearchField label="Search" value={typed} onChange={setTyped} />
          <span class="muted small numeric nowrap" role="status">
            {pattern && summary}
          </span>
          {pattern && (
            <Button
              small
              variant="ghost"
              icon="up"
              label="Previous match"
              onClick={() => step(-1)}
            />
          )}
          {pattern && (
            <Button small variant="ghost" icon="down" label="Next match" onClick={() => step(1)} />
          )}
        </div>
        <Button small variant="ghost" onClick={() => setHoming(true)}>
          Start
        </Button>
        {isLive ? (
          <Button small icon="down" aria-pressed={!place} onClick={toggleFollowing}>
            Follow
          </Button>
        ) : (
          <Button small variant="ghost" onClick={() => setPlace(null)}>
            End
          </Button>
        )}
      </div>
      <Window
        {...{ text, place, pattern, current }}
        onMove={setPlace}
        onTop={() => reader.readEarlier()}
        onHome={() => setHoming(true)}
      />
    </>
  );
}

function absence({ finished_at, output_bytes }: Run): string {
  if (!finished_at) return 'Nothing has been printed yet. Output appears here as it comes.';
  return output_bytes ? 'The output is no longer kept.' : 'This run printed nothing.';
}

export function Log({ run }: { run: Run }) {
  const reader = useLog(run);
  const hasRows = reader.text.position > 0;
  function nothing() {
    if (reader.error) return <ErrorState error={reader.error} />;
    return reader.version || !run.output_bytes ? (
      <p class="muted card-body">{absence(run)}</p>
    ) : (
      <Loading />
    );
  }
  return (
    <Card
      flush
      title="Output"
      actions={
        hasRows && (
          <>
            <span class="muted small numeric">{formatBytes(run.output_bytes)}</span>
            <DownloadButton
              small
              label="Download the output"
              href={apiUrl(path`/runs/${run.id}/output`)}
            >
              Download
            </DownloadButton>
          </>
        )
      }
    >
      {hasRows ? (
        <Viewer reader={reader} isLive={run.state === 'running' || run.state === 'queued'} />
      ) : (
        nothing()
      )}
    </Card>
  );
}
