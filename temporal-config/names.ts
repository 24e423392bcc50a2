/** Names that Temporal stores. Open workflows depend on them, so they never change. */
export const PLATFORM_QUEUE = 'neverlost';

export const WORKFLOW_TYPES = {
  schedule: 'schedule',
  run: 'run',
  tenant: 'tenant',
  alert: 'alert',
  condition: 'condition',
  watchdog: 'watchdog',
} as const;

/** SQL visibility allows ten Keyword attributes, and three of each other type. */
export const ATTRIBUTES = {
  tenant: { name: 'NlTenant', type: 'KEYWORD' },
  scheduleId: { name: 'NlSchedule', type: 'KEYWORD' },
  jobId: { name: 'NlJob', type: 'KEYWORD' },
  queue: { name: 'NlQueue', type: 'KEYWORD' },
  /** A schedule's status or `DELETED`. For a run: `OPEN`, the state that it ended in, or `WITHDRAWN`. */
  state: { name: 'NlState', type: 'KEYWORD' },
  /** `tenant~type`, while the API lists it. With the next, it lets one index serve a whole query. */
  list: { name: 'NlList', type: 'KEYWORD' },
  /** `tenant~state`, while the API lists it. */
  listState: { name: 'NlListState', type: 'KEYWORD' },
  /** A run's trigger. For an alert or a condition, the alert's type. */
  trigger: { name: 'NlTrigger', type: 'KEYWORD' },
  /** A run's `scheduledAt`. */
  scheduledAt: { name: 'NlScheduledAt', type: 'DATETIME' },
  /** For an open run, its `dueAt`. For a schedule, the instant by which it must have dealt with its next fire. */
  dueAt: { name: 'NlDueAt', type: 'DATETIME' },
  /** A schedule's labels, each as `key=value`. */
  labels: { name: 'NlLabels', type: 'KEYWORD_LIST' },
  /** The lower-case words of a schedule's id, handler and description. */
  words: { name: 'NlWords', type: 'KEYWORD_LIST' },
  /** Whether a schedule can fire twice within a minute. */
  subMinute: { name: 'NlSubMinute', type: 'BOOL' },
} as const;
