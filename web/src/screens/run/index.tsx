import { Screen } from '../../ui';

export const RunScreen = ({ id }: { id: string }) => <Screen title={`Run ${id}`} />;
