import type { JSX } from 'preact';
import { href, navigate } from '../lib/router';
import { path, queryString, type Query } from '../lib/url';

export interface LinkProps extends Omit<JSX.IntrinsicElements['a'], 'href' | 'onClick'> {
  to: string;
  query?: Query;
}

/** A link to a screen. */
export function Link({ to, query, ...rest }: LinkProps) {
  function follow(event: MouseEvent) {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to + queryString(query));
  }
  return <a {...rest} href={href(to, query)} onClick={follow} />;
}

export const JobLink = ({ name }: { name: string }) => (
  <Link class="name" to={path`/jobs/${name}`}>
    {name}
  </Link>
);
