import type { ComponentChildren } from 'preact';
import { Icon, Link, type IconName, type Tone } from '../../ui';

interface ItemProps {
  icon: IconName;
  tone: Tone;
  name: string;
  to: string;
  /** What the icon and its colour mean. */
  word?: ComponentChildren;
  aside?: ComponentChildren;
  action?: ComponentChildren;
  children?: ComponentChildren;
}

/** One job or run in a card's list. */
export function Item({ icon, tone, name, to, word, aside, action, children }: ItemProps) {
  return (
    <li class={`overview-item tone-${tone}`}>
      <span class="overview-icon">
        <Icon name={icon} />
      </span>
      <div class="grow">
        <div class="overview-title">
          <Link class="name" to={to}>
            {name}
          </Link>
          {word && <span class="toned small">{word}</span>}
        </div>
        {children && <div class="overview-detail">{children}</div>}
      </div>
      {aside && <div class="overview-aside">{aside}</div>}
      {action && <div class="overview-action row">{action}</div>}
    </li>
  );
}
