import { setTimeout as sleep } from 'node:timers/promises';
import type { DynamicConfig } from '../temporal-config/dynamic-config';
import { livePrograms, typescriptProgram } from '../test/support/program';
import { Stack, type Store } from '../test/support/stack';
import { newTenant, type TestTenant } from '../test/support/tenant';
import { cpuMs } from './cost';
import { neverlostSide, PEER_QUEUE, peerSide, type Side } from './sides';

export type Contender = 'neverlost' | 'V1' | 'V2';

const UNTHROTTLED: DynamicConfig = {
  'worker.schedulerNamespaceStartWorkflowRPS': 100_000,
  'worker.perNamespaceWorkerOptions': { MaxConcurrentWorkflowTaskPollers: 32 },
};
const V2: DynamicConfig = {
  'history.enableCHASMSchedulerCreation': true,
  'history.enableCHASMSchedulerSentinels': true,
  'history.enableCHASMSchedulerRouting': true,
};
const QUOTAS = { subMinuteSchedules: 100_000, activeSchedules: 1_000_000 };
const IDLE_SHARE = 0.15;

/** A fresh product with one tenant. Every contender gets the same server, store, settings and gateway. */
export interface Rig {
  contender: Contender;
  stack: Stack;
  tenant: TestTenant;
  side: Side;
  /** The server, the platform, and the peer's workflow worker if there is one. */
  pids(): Array<number | undefined>;
  /** Resolves when they have nothing left to do. */
  settled(): Promise<void>;
}

export async function withRig<T>(
  contender: Contender,
  use: (rig: Rig) => Promise<T>,
  store?: Store,
): Promise<T> {
  const stack = await Stack.start({
    store,
    dynamicConfig: { ...UNTHROTTLED, ...(contender === 'V2' && V2) },
  });
  try {
    const tenant = await newTenant(stack, { quotas: QUOTAS });
    const peer =
      contender === 'neverlost'
        ? undefined
        : typescriptProgram('bench/peer/worker.ts', [stack.temporalAddress, PEER_QUEUE]);
    await peer?.prints('ready');
    const pids = (): Array<number | undefined> => [
      ...stack.parts.map(({ pid }) => pid),
      ...(peer ? [peer.pid] : []),
    ];
    async function settled(): Promise<void> {
      for (let before = -Infinity; cpuMs(pids()) - before > IDLE_SHARE * 1000; await sleep(1000))
        before = cpuMs(pids());
    }
    return await use({
      contender,
      stack,
      tenant,
      side: peer ? peerSide(stack, tenant) : neverlostSide(tenant),
      pids,
      settled,
    });
  } finally {
    await stack.close();
    await Promise.all([...livePrograms].map((program) => program.end('SIGKILL')));
  }
}
