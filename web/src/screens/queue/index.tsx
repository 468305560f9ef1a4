export { Nodes } from './Nodes';
export { Queue } from './Queue';
