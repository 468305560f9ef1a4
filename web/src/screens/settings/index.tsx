import './settings.css';

import type { ComponentType } from 'preact';
import { navigate } from '../../lib/router';
import { Empty, Screen, Select, Tabs } from '../../ui';
import { Accounts } from './Accounts';
import { Audit } from './Audit';
import { Calendars } from './Calendars';
import { Connections } from './Connections';
import { Formats } from './Formats';
import { General, Scheduler } from './General';
import { Groups } from './Groups';
import { Mail } from './Mail';
import { Secrets } from './Secrets';
import { Tokens } from './Tokens';
import { Triggers } from './Triggers';

export { Account } from './Account';

const SECTIONS: { id: string; label: string; Content: ComponentType }[] = [
  { id: '', label: 'General', Content: General },
  { id: 'scheduler', label: 'Scheduler', Content: Scheduler },
  { id: 'triggers', label: 'Triggers', Content: Triggers },
  { id: 'mail', label: 'Mail', Content: Mail },
  { id: 'connections', label: 'Connections', Content: Connections },
  { id: 'formats', label: 'Formats', Content: Formats },
  { id: 'calendars', label: 'Calendars', Content: Calendars },
  { id: 'groups', label: 'Groups', Content: Groups },
  { id: 'secrets', label: 'Secrets', Content: Secrets },
  { id: 'accounts', label: 'Accounts', Content: Accounts },
  { id: 'tokens', label: 'Tokens', Content: Tokens },
  { id: 'audit', label: 'Audit log', Content: Audit },
];

const addressOf = (id: string) => (id ? `/settings/${id}` : '/settings');

export function Settings({ section }: { section: string }) {
  const Content = SECTIONS.find(({ id }) => id === section)?.Content;
  return (
    <Screen title="Settings" subtitle="Changes apply at once, on every node.">
      <div class="wide-only">
        <Tabs
          label="Settings"
          current={addressOf(section)}
          tabs={SECTIONS.map(({ id, label }) => ({ to: addressOf(id), label }))}
        />
      </div>
      <div class="phone-only">
        <Select
          label="Part of the settings"
          hideLabel
          value={section}
          options={SECTIONS.map(({ id, label }) => ({ value: id, label }))}
          onChange={(id) => navigate(addressOf(id))}
        />
      </div>
      {Content ? (
        <div class="stack settings-part">
          <Content />
        </div>
      ) : (
        <Empty icon="question" title="The settings have no such part" />
      )}
    </Screen>
  );
}
