import { useEffect, useState } from 'preact/hooks';
import { useDebounced } from '../lib/useDebounced';
import { api, asApiError, type ApiError } from './client';

/** What the server says of something that is being typed. The last answer stays until the next. */
export function useAnswer<T>(path: string, input: object | null, first?: T) {
  const typed = JSON.stringify(input);
  const asked = useDebounced(typed, 200);
  const [answer, setAnswer] = useState<{ data?: T; error?: ApiError; to?: string }>({
    data: first,
  });
  useEffect(() => {
    const body = JSON.parse(asked) as object | null;
    if (!body) return setAnswer({ to: asked });
    const request = new AbortController();
    const tell = (news: typeof answer) =>
      request.signal.aborted || setAnswer({ ...news, to: asked });
    api.ask<T>(path, body, request.signal).then(
      (data) => tell({ data }),
      (error) => tell({ error: asApiError(error) }),
    );
    return () => request.abort();
  }, [path, asked]);
  return {
    data: answer.data,
    error: answer.error,
    isCurrent: answer.to === typed,
    /** Takes an answer to this input that came another way. */
    accept: (data: T) => setAnswer({ data, to: typed }),
  };
}
