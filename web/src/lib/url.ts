/** The path under which Duly is served: empty, or the path of `public_url`. */
export const PREFIX = new URL('..', import.meta.url).pathname.slice(0, -1);

export type Query = Record<
  string,
  string | number | boolean | readonly string[] | null | undefined
>;

/** Leaves out what is empty or false. */
export function queryString(query: Query = {}): string {
  const parameters = new URLSearchParams();
  for (const [key, value] of Object.entries(query))
    for (const item of [value].flat()) if (item || item === 0) parameters.append(key, String(item));
  const text = parameters.toString();
  return text && `?${text}`;
}

/** Escapes what is put into a path: path`/jobs/${name}/runs`. */
export function path(texts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(texts, ...values.map(encodeURIComponent));
}
