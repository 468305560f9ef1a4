import { Screen } from '../../ui';

export const Settings = ({ section }: { section: string }) => (
  <Screen title={section || 'Settings'} />
);

export const Account = () => <Screen title="Your account" />;
