import { stringify } from 'yaml';

export type DynamicConfig = Record<string, string | number | boolean | object>;

interface Setting {
  value: DynamicConfig[string];
  reason: string;
}

export const NAMESPACE_REFRESH_MS = 1000;
/** The server and the SDK each log a warning for every larger memo. */
export const MEMO_WARN_BYTES = 32 * 1024;

const NO_THROTTLE = 100_000;

/** The server settings that neverlost wants, embedded or on a cluster. Names are those of server 1.31. */
const RECOMMENDED_SETTINGS: Record<string, Setting> = {
  'history.timerProcessorMaxTimeShift': {
    value: '50ms',
    reason: 'A timer cannot fire sooner than this after it is set. The default of 1 s makes near fires late.',
  },
  'history.timerProcessorMaxPollRPS': {
    value: 100,
    reason: 'At the default of 20 reads a second, a due timer can wait 50 ms to be read.',
  },
  'history.queueReaderStuckCriticalAttempts': {
    value: 0,
    reason:
      'Three reads of timers in one second pass for a stuck reader, and then every read costs a write. Zero turns that off.',
  },
  'history.transferProcessorMaxPollRPS': {
    value: 100,
    reason: 'Every task passes through this queue, and at the default each can wait 50 ms to be read.',
  },
  'history.hostLevelCacheMaxSize': {
    value: 64_000,
    reason: 'A herd of 20,000 keeps its schedules and its runs in the cache. The embedded default is 8,096.',
  },
  'matching.enableFairness': {
    value: true,
    reason: "All tenants share the platform's task queue, and one's backlog must not hold up another.",
  },
  'matching.numTaskqueueReadPartitions': {
    value: 1,
    reason:
      'Thousands of tenant queues have few pollers each, and a task waits in a partition that has none.',
  },
  'matching.numTaskqueueWritePartitions': { value: 1, reason: 'It must not exceed the read partitions.' },
  'frontend.namespaceCount': {
    value: 100_000,
    reason: "Every tenant's open polls are in one namespace. The default allows 1,200.",
  },
  'frontend.namespaceRPS': {
    value: NO_THROTTLE,
    reason: 'The API and the gateway limit each tenant. A shared limit would let one tenant throttle all.',
  },
  'frontend.rps': { value: NO_THROTTLE, reason: 'A herd is a burst that the default of 2,400 would refuse.' },
  'history.rps': { value: NO_THROTTLE, reason: 'A herd is a burst that the default of 3,000 would refuse.' },
  'matching.rps': { value: NO_THROTTLE, reason: 'A herd is a burst that the default of 1,200 would refuse.' },
  'frontend.namespaceRPS.visibility': {
    value: 2000,
    reason: 'Lists, quota counts and the watchdog all read visibility. The default is 10 a second.',
  },
  'system.namespaceCacheRefreshInterval': {
    value: `${NAMESPACE_REFRESH_MS}ms`,
    reason: 'A first start waits this long for every service to learn the search attributes.',
  },
  'system.forceSearchAttributesCacheRefreshOnRead': {
    value: false,
    reason: 'When on, every use of a search attribute costs a database read.',
  },
  'limit.memoSize.warn': {
    value: MEMO_WARN_BYTES,
    reason: "Memos hold a tenant's keys and a run's attempts, and often pass the default of 2 KiB.",
  },
  'frontend.enableServerVersionCheck': {
    value: false,
    reason: 'The server then makes no call to the internet.',
  },
};

function recommendedDynamicConfig(): DynamicConfig {
  return Object.fromEntries(Object.entries(RECOMMENDED_SETTINGS).map(([name, { value }]) => [name, value]));
}

/** With what suits one shard that serves one namespace. */
export function embeddedDynamicConfig(): DynamicConfig {
  return {
    ...recommendedDynamicConfig(),
    // Each new task makes a queue go through all that it has seen since its last checkpoint, by default 30 s ago.
    'history.transferProcessorUpdateAckInterval': '1s',
    'history.timerProcessorUpdateAckInterval': '1s',
    'history.visibilityProcessorUpdateAckInterval': '2s',
    // At a checkpoint, a namespace with this many tasks pending gives way to others. There are none.
    'history.queueMoveGroupTaskCountBase': 1_000_000,
    // A delivery reads an event of its run, and the default of 512 KiB holds those of a few hundred runs.
    'history.eventsCacheMaxSizeBytes': 64 * 1024 * 1024,
  };
}

/** The recommended settings as the file that a cluster reads, with `overrides` laid over them. */
export function dynamicConfigFile(overrides: DynamicConfig = {}): string {
  const entries = Object.entries({ ...recommendedDynamicConfig(), ...overrides }).map(([name, value]) => {
    const reason = name in overrides ? '' : `# ${RECOMMENDED_SETTINGS[name]?.reason}\n`;
    return reason + stringify({ [name]: [{ value }] });
  });
  return ['# Written by `npm run generate` from temporal-config/dynamic-config.ts.\n', ...entries].join('\n');
}
