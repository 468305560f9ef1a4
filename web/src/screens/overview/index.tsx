import { Screen } from '../../ui';

export const Overview = () => <Screen title="Overview" />;
