import { scheduleWorkflowId } from '../../domain/ids';
import type { Run, RunState } from '../../domain/run/run';
import { EAGER_HEARTBEATS, handlers } from '../e2e/scenarios/handlers';
import type { Stack } from '../support/stack';
import { newTenant, type TestTenant } from '../support/tenant';
import type { TenantWorker } from '../support/tenant-worker';
import { until } from '../support/until';
import { writeHistory } from './history-file';

const PATIENCE_MS = 120_000;

/** One tenant with a worker, and the means to keep its workflows' histories. */
export class Studio {
  private constructor(
    readonly stack: Stack,
    readonly tenant: TestTenant,
    private readonly worker: TenantWorker,
    /** The long runs that may end. */
    readonly released: Set<string>,
  ) {}

  static async open(stack: Stack): Promise<Studio> {
    // A handler's stack trace is passed on inside payloads, and would name this machine's folders.
    Error.stackTraceLimit = 0;
    const released = new Set<string>();
    const tenant = await newTenant(stack, { id: 'acme' });
    const options = { ...EAGER_HEARTBEATS, identity: 'worker' };
    return new Studio(
      stack,
      tenant,
      await tenant.worker(
        handlers((id) => released.has(id)),
        options,
      ),
      released,
    );
  }

  close(): Promise<void> {
    return this.worker.stop();
  }

  async call(method: 'get' | 'put' | 'post' | 'patch' | 'delete', path: string, body?: object): Promise<any> {
    const answer = await this.tenant[method](`/v1/${path}`, body);
    if (answer.status >= 300) throw new Error(`${method} ${path} answered ${JSON.stringify(answer.body)}`);
    return answer.body;
  }

  runIn(state: RunState, filter: string): Promise<Run> {
    return until(
      `a run with ${filter} is ${state}`,
      async () => {
        return (await this.call('get', `runs?state=${state}&${filter}`)).items[0];
      },
      PATIENCE_MS,
    );
  }

  schedule(scheduleId: string) {
    return this.stack.client.workflow.getHandle(scheduleWorkflowId(this.tenant.id, scheduleId));
  }

  /** Keeps a history as it stands. */
  async keep(name: string, workflowId: string, runId?: string): Promise<void> {
    writeHistory(
      name,
      workflowId,
      await this.stack.client.workflow.getHandle(workflowId, runId).fetchHistory(),
    );
    console.log(name);
  }

  async keepClosed(name: string, workflowId: string, runId?: string): Promise<void> {
    const handle = this.stack.client.workflow.getHandle(workflowId, runId);
    await until(`${workflowId} has closed`, async () => (await handle.describe()).closeTime, PATIENCE_MS);
    await this.keep(name, workflowId, runId);
  }
}
