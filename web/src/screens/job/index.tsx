import { Screen } from '../../ui';

export const JobScreen = ({ name }: { name: string }) => <Screen title={name} />;
