// The entry of the workflow bundle. Each export's name is its workflow type, as in WORKFLOW_TYPES.
export { alert } from './alert';
export { alertCondition as condition } from './alert-condition';
export { run } from './run';
export { schedule } from './schedule';
export { tenant } from './tenant';
export { watchdog } from './watchdog';

// The SDK takes a stack trace for every promise in a workflow, which at ten frames is a seventh of the platform's CPU.
Error.stackTraceLimit = 3;
