import { type Client, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { LRUCache } from 'lru-cache';
import { type EndedRunFacts, type Finding, findingOfEnd } from '../domain/alert/finding';
import type { Alert } from '../domain/api/alert';
import { digestOf } from '../domain/digest';
import { HOUR_MS, MINUTE_MS } from '../domain/duration';
import { conditionWorkflowId } from '../domain/ids';
import { toInstant } from '../domain/instant';
import { withinDeadline } from '../temporal-config/deadline';
import type { Log } from '../temporal-config/log';
import { WORKFLOW_TYPES } from '../temporal-config/names';
import {
  alertStart,
  type AlertWorkflow,
  conditionRepeated,
  type ConditionWorkflow,
  optionsOfAlert,
} from '../workflows/messages/alert';

const CALL_TIMEOUT_MS = 10_000;
const REMEMBERED = 50_000;
/** Jobs of one handler that go wrong in one way share an alert until this passes without one. */
const QUIET_MS = HOUR_MS;
/** One workflow takes only a few signals a second, so a process reports a repeat only this often. */
const REPEAT_EVERY_MS = MINUTE_MS;

function alertOf(finding: Finding, key: unknown): Alert {
  return { id: `alert_${digestOf(key)}`, raisedAt: toInstant(Date.now()), ...finding };
}

/** Turns findings into alerts. Each method resolves once the alert is durable, and is safe to repeat. */
export class AlertRaiser {
  /** Only saves calls: the workflow ids are what keeps replicas and restarts from raising twice. */
  private readonly recent = new LRUCache<string, Promise<void>>({ max: REMEMBERED, ttl: HOUR_MS });

  constructor(
    private readonly client: Client,
    private readonly log: Log,
  ) {}

  async raiseForRun(run: EndedRunFacts): Promise<void> {
    const finding = findingOfEnd(run);
    if (!finding) return;
    if (run.episode !== undefined) return this.raiseOnce(finding, run.episode);
    const workflowId = conditionWorkflowId(finding.tenantId, finding.type, run.header.handler);
    return this.unlessRecent(workflowId, REPEAT_EVERY_MS, async () => {
      const alert = alertOf(finding, [workflowId, Date.now()]);
      await this.client.workflow.signalWithStart<ConditionWorkflow>(WORKFLOW_TYPES.condition, {
        ...optionsOfAlert(alert),
        workflowId,
        args: [{ alert, quietMs: QUIET_MS + REPEAT_EVERY_MS }],
        signal: conditionRepeated,
      });
    });
  }

  /** One alert for each type, schedule and episode. */
  raiseOnce(finding: Finding, episode: string): Promise<void> {
    const alert = alertOf(finding, [finding.tenantId, finding.type, finding.scheduleId, episode]);
    return this.unlessRecent(alert.id, HOUR_MS, () =>
      this.start(alert, this.client.workflow.start<AlertWorkflow>(WORKFLOW_TYPES.alert, alertStart(alert))),
    );
  }

  /** One alert until the condition workflow with this id is told that it has ended. */
  raiseUntilEnded(finding: Finding, workflowId: string): Promise<void> {
    const alert = alertOf(finding, [workflowId, Date.now()]);
    return this.start(
      alert,
      this.client.workflow.start<ConditionWorkflow>(WORKFLOW_TYPES.condition, {
        ...optionsOfAlert(alert),
        workflowId,
        args: [{ alert }],
      }),
    );
  }

  private async start({ type, tenantId, scheduleId }: Alert, starting: Promise<unknown>): Promise<void> {
    try {
      await starting;
      // The other types are the tenant's to mend.
      if (type === 'schedule.overdue') this.log.warn({ tenantId, scheduleId }, 'A schedule is overdue');
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    }
  }

  /** Callers share a call in flight, so none goes on before it is durable. */
  private unlessRecent(key: string, ttl: number, call: () => Promise<void>): Promise<void> {
    let raised = this.recent.get(key);
    if (!raised) {
      raised = withinDeadline(this.client, CALL_TIMEOUT_MS, call);
      this.recent.set(key, raised, { ttl });
      raised.catch(() => this.recent.delete(key));
    }
    return raised;
  }
}
