import './difference.css';

const shown = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));

/** Each value by its path, such as "retry.attempts". */
function flatten(value: unknown, at = ''): [string, string][] {
  if (value === null) return [];
  if (typeof value !== 'object' || Array.isArray(value)) return [[at, shown(value)]];
  return Object.entries(value).flatMap(([key, inner]) => flatten(inner, at ? `${at}.${key}` : key));
}

/** The keys in which two definitions differ. Either may be null. */
export function Difference({ before, after }: { before: unknown; after: unknown }) {
  const [old, fresh] = [new Map(flatten(before)), new Map(flatten(after))];
  const keys = [...new Set([...fresh.keys(), ...old.keys()])].filter(
    (key) => old.get(key) !== fresh.get(key),
  );
  return (
    <dl class="difference">
      {keys.map((key) => (
        <div key={key}>
          <dt>{key}</dt>
          <dd>
            {old.has(key) && <del class="tone-bad">− {old.get(key)}</del>}
            {fresh.has(key) && <ins class="tone-good">+ {fresh.get(key)}</ins>}
          </dd>
        </div>
      ))}
    </dl>
  );
}
