import { noteServerTime } from '../lib/clock';
import { Store } from '../lib/store';
import { PREFIX, queryString, type Query } from '../lib/url';

const FORGERY_HEADER = 'X-CSRF-Token';

export class ApiError extends Error {
  /** `status` is 0 if no answer came. `problem` is the whole answer. */
  constructor(
    message: string,
    readonly status: number,
    readonly code: string,
    readonly problem: Record<string, unknown> = {},
  ) {
    super(message);
  }

  /** The service is away, as opposed to refusing this request. */
  get isOutage(): boolean {
    return this.status === 0 || this.status >= 500;
  }
}

export const asApiError = (error: unknown) =>
  error instanceof ApiError
    ? error
    : new ApiError(error instanceof Error ? error.message : String(error), 0, 'unavailable');

/** Counts the changes that this page has made. */
export const changes = new Store(0);

/** Counts the answers that said that nobody is logged in. */
export const refusals = new Store(0);

let forgeryToken = '';

/** For downloads and event streams. */
export const apiUrl = (path: string, query?: Query) =>
  `${PREFIX}/api/v1${path}${queryString(query)}`;

async function failureOf(response: Response): Promise<ApiError> {
  // A proxy answers in HTML.
  const problem = (await response.json().catch(() => ({}))) as { detail?: string; code?: string };
  const detail = problem.detail ?? `the server answered ${response.status} ${response.statusText}`;
  return new ApiError(detail, response.status, problem.code ?? 'unavailable', problem);
}

async function request<T>(
  method: string,
  url: string,
  body?: object,
  signal?: AbortSignal,
): Promise<T> {
  const headers = new Headers({ [FORGERY_HEADER]: forgeryToken });
  if (body) headers.set('Content-Type', 'application/json');
  const response = await fetch(url, {
    method,
    headers,
    signal,
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new ApiError('Duly cannot be reached', 0, 'unavailable');
  });
  forgeryToken = response.headers.get(FORGERY_HEADER) ?? forgeryToken;
  noteServerTime(response.headers.get('Date'));
  if (response.status === 401) refusals.set(refusals.value + 1);
  if (!response.ok) throw await failureOf(response);
  return (await response.json()) as T;
}

async function change<T>(method: string, url: string, body?: object): Promise<T> {
  const result = await request<T>(method, url, body);
  changes.set(changes.value + 1);
  return result;
}

/** Each throws an ApiError. After `post`, `put` and `delete`, all that is on show is read again. */
export const api = {
  get: <T>(path: string, query?: Query, signal?: AbortSignal) =>
    request<T>('GET', apiUrl(path, query), undefined, signal),
  /** A POST that changes nothing on show, such as a check. */
  ask: <T>(path: string, body: object, signal?: AbortSignal) =>
    request<T>('POST', apiUrl(path), body, signal),
  post: <T>(path: string, body: object = {}) => change<T>('POST', apiUrl(path), body),
  put: <T>(path: string, body: object = {}) => change<T>('PUT', apiUrl(path), body),
  delete: <T>(path: string, query?: Query) => change<T>('DELETE', apiUrl(path, query)),
};
