import { Screen } from '../../ui';

export const History = () => <Screen title="History" />;
