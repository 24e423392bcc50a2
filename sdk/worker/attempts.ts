import { setMaxListeners } from 'node:events';
import { Context } from '@temporalio/activity';
import { ApplicationFailure, ApplicationFailureCategory } from '@temporalio/common';
import type { Delivery, Handler } from '../client/handlers';
import { NonRetryableError } from './errors';
import type { WorkerSettings } from './options';

/** A cancel arrives only in the answer to a heartbeat, so a long timeout, or none, must not silence them. */
const MAX_HEARTBEAT_GAP_MS = 30_000;
/** How long a handler that was cut off has to clean up, before its run is handed back regardless. */
export const CLEAN_UP_MS = 3000;
/** Far over the limit on results, and well under the limit on a message to the gateway. */
const MAX_SENT_LENGTH = 2_000_000;

/** Runs deliveries through the tenant's handlers, and turns each ending into what the gateway expects. */
export class Attempts {
  private readonly cutOff = new AbortController();
  private running = 0;

  constructor(private readonly settings: Pick<WorkerSettings, 'handlers' | 'queue' | 'log'>) {
    setMaxListeners(0, this.cutOff.signal);
  }

  /** Handlers that have not ended, those abandoned by a shutdown included. */
  get runningCount(): number {
    return this.running;
  }

  /** Ends the grace period. */
  cutOffAll(): void {
    this.cutOff.abort(
      ApplicationFailure.create({
        type: 'WorkerShutdown',
        message: 'The worker shut down before the handler ended',
        category: ApplicationFailureCategory.BENIGN,
      }),
    );
  }

  /** The worker's one activity. */
  readonly take = async (run: Delivery): Promise<unknown> => {
    const context = Context.current();
    const { activityType: name, heartbeatTimeoutMs, startToCloseTimeoutMs } = context.info;
    // The first beat waits its turn: most runs end sooner, and each beat is a write.
    // An attempt that reached its timeout with no beat at all would be taken for lost, and delivered again.
    const gapMs = Math.min((heartbeatTimeoutMs || startToCloseTimeoutMs) / 3, MAX_HEARTBEAT_GAP_MS);
    const heartbeats = setInterval(() => context.heartbeat(), gapMs);
    try {
      return sendable(await this.untilCutOff(this.handlerNamed(name), run, context.cancellationSignal));
    } catch (error) {
      this.cutOff.signal.throwIfAborted();
      // Libraries wrap an abort in errors of their own, so any throw after one counts as obeying it.
      context.cancellationSignal.throwIfAborted();
      const failure = failureOf(error);
      const cause = JSON.stringify(failure.message);
      this.settings.log.warn(`neverlost: ${name} failed attempt ${run.attempt} of ${run.runId}: ${cause}`);
      throw failure;
    } finally {
      clearInterval(heartbeats);
    }
  };

  private handlerNamed(name: string): Handler {
    const { handlers, queue } = this.settings;
    const handler = handlers.get(name);
    if (handler) return handler;
    // Retryable, since a worker that has it may be rolling out.
    throw ApplicationFailure.retryable(
      `No handler "${name}" on this worker, which has ${[...handlers.keys()].join(', ')}. ` +
        `Add it to every worker of queue "${queue}", or correct the handler or queue of the schedule or job.`,
      'HandlerNotFound',
    );
  }

  /** A handler that returns once cut off may have stopped half way, so its run is handed back all the same. */
  private async untilCutOff(handler: Handler, run: Delivery, canceled: AbortSignal): Promise<unknown> {
    const cutOff = this.cutOff.signal;
    cutOff.throwIfAborted();
    const abort = new AbortController();
    let abandon: NodeJS.Timeout | undefined;
    let onCutOff!: () => void;
    const abandoned = new Promise<void>((resolve) => {
      onCutOff = () => {
        abort.abort(cutOff.reason);
        abandon = setTimeout(resolve, CLEAN_UP_MS);
      };
    });
    cutOff.addEventListener('abort', onCutOff);
    canceled.addEventListener('abort', () => abort.abort(canceled.reason));
    try {
      const result = await Promise.race([
        this.counted(() => handler(run, { signal: abort.signal })),
        abandoned,
      ]);
      cutOff.throwIfAborted();
      return result;
    } finally {
      cutOff.removeEventListener('abort', onCutOff);
      clearTimeout(abandon);
    }
  }

  private async counted(work: () => unknown): Promise<unknown> {
    this.running += 1;
    try {
      return await work();
    } finally {
      this.running -= 1;
    }
  }
}

/** A result that could not be sent would fail work that is done. The gateway drops these stand-ins with a note. */
function sendable(result: unknown): unknown {
  try {
    const json = JSON.stringify(result);
    if (json === undefined) return undefined;
    return json.length > MAX_SENT_LENGTH ? json.slice(0, MAX_SENT_LENGTH) : result;
  } catch {
    return new Uint8Array();
  }
}

/** Benign only keeps Temporal's SDK from logging the failure again, with the task's token. */
function failureOf(error: unknown): ApplicationFailure {
  const { message, type, stack, nonRetryable } = ApplicationFailure.fromError(error);
  const failure = ApplicationFailure.create({
    message,
    type: type ?? undefined,
    nonRetryable: error instanceof NonRetryableError || Boolean(nonRetryable),
    category: ApplicationFailureCategory.BENIGN,
  });
  return Object.assign(failure, { stack });
}
