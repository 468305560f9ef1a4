import { Screen } from '../../ui';

export const Queue = () => <Screen title="Queue" />;

export const Nodes = () => <Screen title="Nodes" />;
