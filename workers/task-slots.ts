import type {
  CustomSlotSupplier,
  SlotInfo,
  SlotReleaseContext,
  SlotReserveContext,
} from '@temporalio/worker';
import pLimit from 'p-limit';
import { WORKFLOW_TYPES } from '../temporal-config/names';

/** More at once would only wait in the store, where neither priorities nor tenants' turns count. */
const SHARED_SLOTS = 6;
const STICKY_SLOTS = 32;
export const WORKFLOW_SLOTS = SHARED_SLOTS + STICKY_SLOTS;
const PACED_GAP_MS = 200;

interface Permit {
  release(): void;
}

/**
 * The platform worker's slots for workflow tasks. The ends of a herd's runs arrive on the shared queue, so
 * while a herd drains that queue is read slowly. A task that turns out to be anything else gives its turn
 * back. Cached workflows have a queue and slots of their own.
 */
export class TaskSlots implements CustomSlotSupplier<SlotInfo> {
  readonly type = 'custom';
  private readonly shared = pLimit(SHARED_SLOTS);
  private readonly sticky = pLimit(STICKY_SLOTS);
  private readonly turns = pLimit(1);
  private endWait?: () => void;
  private unreleasedEnds = 0;

  constructor(private readonly isHerdDraining: () => boolean) {}

  /** Comes before the release of that task's slot. */
  noteRunEnded(): void {
    this.unreleasedEnds += 1;
  }

  reserveSlot({ isSticky }: Pick<SlotReserveContext, 'isSticky'>, signal: AbortSignal): Promise<Permit> {
    return new Promise((grant, refuse) => {
      const abort = (): void => refuse(signal.reason);
      signal.addEventListener('abort', abort);
      void (isSticky ? this.sticky : this.shared)(async () => {
        if (!isSticky) await this.turns(() => this.nextTurn());
        signal.removeEventListener('abort', abort);
        if (!signal.aborted) await new Promise<void>((release) => grant({ release }));
      });
    });
  }

  tryReserveSlot(): null {
    return null;
  }

  markSlotUsed(): void {}

  releaseSlot({ permit, slotInfo }: SlotReleaseContext<SlotInfo>): void {
    (permit as Permit).release();
    if (slotInfo?.type !== 'workflow') return;
    if (slotInfo.workflowType === WORKFLOW_TYPES.run && this.unreleasedEnds > 0) this.unreleasedEnds -= 1;
    else if (!slotInfo.isSticky) this.endWait?.();
  }

  private async nextTurn(): Promise<void> {
    if (!this.isHerdDraining()) return;
    await new Promise<void>((end) => {
      this.endWait = end;
      setTimeout(end, PACED_GAP_MS);
    });
  }
}
