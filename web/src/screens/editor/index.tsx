import { Screen } from '../../ui';

export const NewJob = () => <Screen title="New job" />;

export const EditJob = ({ name }: { name: string }) => <Screen title={`Edit ${name}`} />;

export const ImportCrontab = () => <Screen title="Import a crontab" />;
