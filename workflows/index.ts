// The entry of the workflow bundle. Each export's name is its workflow type, as in WORKFLOW_TYPES.
export { tenant } from './tenant';
