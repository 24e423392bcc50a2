# Written by `npm run generate` from temporal-config/dynamic-config.ts.

# A timer cannot fire sooner than this after it is set. The default of 1 s makes near fires late.
history.timerProcessorMaxTimeShift:
  - value: 50ms

# At the default of 20 reads a second, a due timer can wait 50 ms to be read.
history.timerProcessorMaxPollRPS:
  - value: 100

# Three reads of timers in one second pass for a stuck reader, and then every read costs a write. Zero turns that off.
history.queueReaderStuckCriticalAttempts:
  - value: 0

# Every task passes through this queue, and at the default each can wait 50 ms to be read.
history.transferProcessorMaxPollRPS:
  - value: 100

# A herd of 20,000 keeps its schedules and its runs in the cache. The embedded default is 8,096.
history.hostLevelCacheMaxSize:
  - value: 64000

# All tenants share the platform's task queue, and one's backlog must not hold up another.
matching.enableFairness:
  - value: true

# Thousands of tenant queues have few pollers each, and a task waits in a partition that has none.
matching.numTaskqueueReadPartitions:
  - value: 1

# It must not exceed the read partitions.
matching.numTaskqueueWritePartitions:
  - value: 1

# Every tenant's open polls are in one namespace. The default allows 1,200.
frontend.namespaceCount:
  - value: 100000

# The API and the gateway limit each tenant. A shared limit would let one tenant throttle all.
frontend.namespaceRPS:
  - value: 100000

# A herd is a burst that the default of 2,400 would refuse.
frontend.rps:
  - value: 100000

# A herd is a burst that the default of 3,000 would refuse.
history.rps:
  - value: 100000

# A herd is a burst that the default of 1,200 would refuse.
matching.rps:
  - value: 100000

# Lists, quota counts and the watchdog all read visibility. The default is 10 a second.
frontend.namespaceRPS.visibility:
  - value: 2000

# A first start waits this long for every service to learn the search attributes.
system.namespaceCacheRefreshInterval:
  - value: 1000ms

# When on, every use of a search attribute costs a database read.
system.forceSearchAttributesCacheRefreshOnRead:
  - value: false

# Memos hold a tenant's keys and a run's attempts, and often pass the default of 2 KiB.
limit.memoSize.warn:
  - value: 32768

# The server then makes no call to the internet.
frontend.enableServerVersionCheck:
  - value: false
