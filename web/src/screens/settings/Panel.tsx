import type { ComponentChildren } from 'preact';
import { useId } from 'preact/hooks';

/** A card whose explanation stands beside its form. */
export function Panel({
  title,
  about,
  children,
}: {
  title: string;
  about: ComponentChildren;
  children: ComponentChildren;
}) {
  const id = useId();
  return (
    <section class="card settings-panel" aria-labelledby={id}>
      <div class="stack tight">
        <h2 id={id}>{title}</h2>
        <p class="muted">{about}</p>
      </div>
      <div class="stack">{children}</div>
    </section>
  );
}
