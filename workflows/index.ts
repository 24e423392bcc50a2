// The entry of the workflow bundle. Each export's name is its workflow type, as in WORKFLOW_TYPES.
import './short-stacks';

export { alert } from './alert';
export { alertCondition as condition } from './alert-condition';
export { run } from './run';
export { schedule } from './schedule';
export { tenant } from './tenant';
export { watchdog } from './watchdog';
