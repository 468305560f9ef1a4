import { useEffect, useMemo, useState } from 'preact/hooks';
import { api, asApiError, path, type ApiError, type Run } from '../../../api';
import { news } from '../../../api/events';
import type { Query } from '../../../lib/url';
import { decodePiece, LogText } from './text';

/** Enough for several screens, and little enough to show at once. */
const TAIL_BYTES = 48 << 10;
const RETRY_MS = 3000;

/** Reads a run's log, one request after another, and tells of each change. */
export class LogReader {
  readonly text = new LogText();
  /** Counts the answers. */
  version = 0;
  error: ApiError | undefined;
  onChange: (() => void) | undefined;
  private wantedBytes = 0;
  private readBytes = -1;
  private wantsEarlier = false;
  private isReading = false;

  constructor(private readonly id: number) {}

  /** The run is known to have printed this much. */
  reach(bytes: number): void {
    this.wantedBytes = Math.max(this.wantedBytes, bytes);
    void this.work();
  }

  readEarlier(): void {
    this.wantsEarlier ||= this.text.hasEarlier;
    void this.work();
  }

  private async read(query: Query) {
    type Answer = { run: Run; pieces: { start: number; data: string }[] };
    const { run, pieces } = await api.get<Answer>(path`/runs/${this.id}/log`, query);
    return { bytes: run.output_bytes, pieces: pieces.map(decodePiece) };
  }

  private async step() {
    const { text } = this;
    if (this.wantsEarlier) {
      text.prepend((await this.read({})).pieces);
      this.wantsEarlier = false;
      return;
    }
    const wanted = this.wantedBytes;
    const { bytes, pieces } = await this.read(
      text.position ? { from: text.position } : { tail: TAIL_BYTES },
    );
    text.append(pieces);
    this.readBytes = Math.max(bytes, wanted);
  }

  private async work() {
    if (this.isReading) return;
    this.isReading = true;
    while (this.onChange && (this.wantsEarlier || this.readBytes < this.wantedBytes)) {
      this.error = await this.step().then(() => undefined, asApiError);
      this.version++;
      this.onChange?.();
      if (this.error) await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
    this.isReading = false;
  }
}

export function useLog({ id, output_bytes }: Run): LogReader {
  const reader = useMemo(() => new LogReader(id), [id]);
  const [, show] = useState(0);
  useEffect(() => {
    reader.onChange = () => show(reader.version);
    const end = news.subscribe(({ run }) => run?.id === id && reader.reach(run.output_bytes));
    return () => {
      reader.onChange = undefined;
      end();
    };
  }, [reader, id]);
  useEffect(() => reader.reach(output_bytes), [reader, output_bytes]);
  return reader;
}
