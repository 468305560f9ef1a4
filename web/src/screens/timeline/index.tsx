import { Screen } from '../../ui';

export const Timeline = () => <Screen title="Timeline" />;
