import { Screen } from '../../ui';

export const Jobs = () => <Screen title="Jobs" />;
