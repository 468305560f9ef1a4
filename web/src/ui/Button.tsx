import './button.css';

import type { ComponentChildren, JSX } from 'preact';
import { Icon, type IconName } from './Icon';
import { Link, type LinkProps } from './Link';

interface Look {
  /** A screen has at most one primary button. */
  variant?: 'primary' | 'plain' | 'ghost' | 'danger';
  small?: boolean;
  icon?: IconName;
  /** Names a button that has only an icon, or whose text needs its row to make sense. */
  label?: string;
  children?: ComponentChildren;
}

function dress<Props extends Look>({
  variant = 'plain',
  small,
  icon,
  label,
  children,
  ...rest
}: Props) {
  return {
    ...rest,
    class: `button button-${variant}${small ? ' button-small' : ''}${children ? '' : ' button-square'}`,
    'aria-label': label,
    title: children ? undefined : label,
    children: (
      <>
        {icon && <Icon name={icon} />}
        {children}
      </>
    ),
  };
}

export type ButtonProps = Look &
  Omit<JSX.IntrinsicElements['button'], keyof Look> & { busy?: boolean };

/** A busy button ignores clicks but, unlike a disabled one, keeps the focus. */
export function Button({ busy, ...props }: ButtonProps) {
  const waiting = busy && {
    icon: 'spinner' as const,
    onClick: (event: Event) => event.preventDefault(),
  };
  return <button type="button" aria-disabled={busy} {...dress({ ...props, ...waiting })} />;
}

export const LinkButton = (props: Look & Pick<LinkProps, 'to' | 'query'>) => (
  <Link {...dress(props)} />
);

/** `href` is from `apiUrl`. */
export const DownloadButton = (props: Look & { href: string; download?: string }) => (
  <a download="" {...dress({ icon: 'download', ...props })} />
);
