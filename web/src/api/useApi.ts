import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { now } from '../lib/clock';
import { Store } from '../lib/store';
import { queryString, type Query } from '../lib/url';
import { api, asApiError, changes, type ApiError } from './client';
import { news } from './events';
import type { Run } from './types';

/** Events tell only of runs, so what others do to jobs and settings is found by asking. */
const POLL_MS = 10_000;
const LEAST_REST_MS = 1000;
/** A slow answer is asked for less often, so that a page takes at most a tenth of a thread. */
const REST_PER_WORK = 9;
const PATIENCE_MS = 20_000;

export interface Resource<T> {
  /** Stays while the same path is read again, also with another query. */
  data: T | undefined;
  error: ApiError | undefined;
  reload: () => void;
}

export interface Options {
  /** `false` reads once, as a form wants. A function picks the runs whose changes matter. */
  live?: boolean | ((run: Run) => boolean);
}

/** For each resource that is on show and could not be read again, when it was last read. */
export const outdated = new Store<ReadonlyMap<object, number>>(new Map());

function noteOutdated(owner: object, readAt?: number) {
  if (outdated.value.get(owner) === readAt) return;
  const next = new Map(outdated.value);
  if (readAt) next.set(owner, readAt);
  else next.delete(owner);
  outdated.set(next);
}

/** Reads one URL again and again: one request at a time, and none while the tab is hidden. */
class Reader<T> {
  private request?: AbortController;
  private timer?: number;
  private restsUntil = 0;
  private readAt?: number;
  private isWanted = false;

  constructor(
    private readonly url: string,
    private readonly polls: boolean,
    private readonly tell: (answer: { data?: T; error?: ApiError }) => void,
  ) {}

  /** An answer that is under way may be older than the caller's change, so it is dropped. */
  readonly readNow = () => void this.read();

  readSoon(): void {
    if (this.isWanted) return;
    this.isWanted = true;
    if (!this.request) this.plan();
  }

  stop(): void {
    this.cancel();
    noteOutdated(this);
  }

  private cancel() {
    clearTimeout(this.timer);
    this.request?.abort();
    this.request = undefined;
  }

  private plan() {
    clearTimeout(this.timer);
    const restMs = Math.max(this.restsUntil - performance.now(), this.isWanted ? 0 : POLL_MS);
    this.timer = window.setTimeout(
      () => (document.hidden ? (this.isWanted = false) : this.readNow()),
      restMs,
    );
  }

  private async read() {
    this.cancel();
    this.isWanted = false;
    const request = (this.request = new AbortController());
    const startedAt = performance.now();
    this.timer = window.setTimeout(() => request.abort(), PATIENCE_MS);
    const answer = await api.get<T>(this.url, {}, request.signal).then(
      (data) => ({ data, error: undefined }),
      (error) => ({ error: asApiError(error) }),
    );
    if (this.request !== request) return;
    this.cancel();
    const workMs = performance.now() - startedAt;
    this.restsUntil =
      performance.now() +
      (answer.error ? LEAST_REST_MS : Math.max(LEAST_REST_MS, workMs * REST_PER_WORK));
    if (!answer.error) this.readAt = now();
    noteOutdated(this, answer.error?.isOutage ? this.readAt : undefined);
    this.tell(answer);
    if (this.polls) this.plan();
  }
}

interface Answer<T> {
  path?: string;
  url?: string;
  data?: T;
  error?: ApiError;
}

/** Reads from the API, and keeps the answer fresh. With a null path it reads nothing. */
export function useApi<T>(
  path: string | null,
  query?: Query,
  { live = true }: Options = {},
): Resource<T> {
  const url = path === null ? undefined : path + queryString(query);
  const [answer, setAnswer] = useState<Answer<T>>({});
  const reader = useRef<Reader<T>>();
  const matters = useRef(live);
  matters.current = live;
  const isLive = live !== false;

  useLayoutEffect(() => {
    if (path === null || url === undefined) return;
    const current = (reader.current = new Reader<T>(url, isLive, ({ data, error }) =>
      setAnswer((old) => ({
        path,
        url,
        error,
        data: error?.isOutage && old.url === url ? old.data : data,
      })),
    ));
    const onNews = ({ run }: { run?: Run }) => {
      if (!run || typeof matters.current !== 'function' || matters.current(run)) current.readSoon();
    };
    const endings = isLive ? [news.subscribe(onNews), changes.subscribe(current.readNow)] : [];
    current.readNow();
    return () => {
      endings.forEach((end) => end());
      current.stop();
      reader.current = undefined;
    };
  }, [path, url, isLive]);

  return {
    data: answer.path === path ? answer.data : undefined,
    error: answer.url === url ? answer.error : undefined,
    reload: () => reader.current?.readNow(),
  };
}
