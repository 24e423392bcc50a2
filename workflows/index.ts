// The entry of the workflow bundle. Each export's name is its workflow type, as in WORKFLOW_TYPES.
export { run } from './run';
export { schedule } from './schedule';
export { tenant } from './tenant';
