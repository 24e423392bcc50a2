import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import {
  ApplicationFailure,
  ChildWorkflowFailure,
  getExternalWorkflowHandle,
  startChild,
} from '@temporalio/workflow';
import type { RunEnd } from '../domain/run/input';
import type { Decision, EndedRun, News } from '../domain/schedule/plan';
import type { ScheduleState } from '../domain/schedule/state';
import { WORKFLOW_TYPES } from '../temporal-config/names';
import { fromSchedule, runStart, type RunWorkflow } from './messages/run';

function idsOfOpenRuns(state: ScheduleState | undefined): string[] {
  return [...(state?.open ?? []), ...(state?.staged ? [state.staged] : [])].map(({ id }) => id);
}

/** A failed run fails its workflow, with its end as the detail. Any other failure is an operator's terminate. */
function endOf(error: unknown): RunEnd {
  const cause = error instanceof ChildWorkflowFailure ? error.cause : undefined;
  const end = cause instanceof ApplicationFailure ? (cause.details?.[0] as RunEnd | undefined) : undefined;
  return end ?? { state: 'CANCELED', endedAt: Date.now() };
}

/** A schedule's side of its runs: starts them, signals them, and collects the news of them. */
export class ScheduleRuns {
  private unwatched: string[];
  private checkAll = false;

  /** Nobody is told when the child of an earlier workflow run ends, so all that `state` has open is unwatched. */
  constructor(
    state: ScheduleState | undefined,
    private ended: EndedRun[] = [],
  ) {
    this.unwatched = idsOfOpenRuns(state);
  }

  noteEnded(run: EndedRun): void {
    this.ended.push(run);
  }

  /** Makes the next decision look at every open run. */
  doubt(): void {
    this.checkAll = true;
  }

  hasNews(): boolean {
    return this.ended.length > 0 || this.unwatched.length > 0 || this.checkAll;
  }

  haveAllEnded(state: ScheduleState): boolean {
    return idsOfOpenRuns(state).every((id) => this.ended.some((run) => run.id === id));
  }

  takeNews(): Pick<News, 'ended' | 'unwatched' | 'checkAll'> {
    const { ended, unwatched, checkAll } = this;
    [this.ended, this.unwatched, this.checkAll] = [[], [], false];
    return { ended, unwatched, checkAll };
  }

  /** Resolves when the server has done it all: continue-as-new would drop a start or a signal that it has not. */
  async carryOut({ starts, messages }: Pick<Decision, 'starts' | 'messages'>): Promise<void> {
    await Promise.all(starts.map((start) => this.start(start)));
    await Promise.all(
      messages.map(({ runId, message }) =>
        // A signal fails when its run has closed. A look says how.
        getExternalWorkflowHandle(runId)
          .signal(fromSchedule, message)
          .catch(() => this.doubt()),
      ),
    );
  }

  private async start({ id, input }: Decision['starts'][number]): Promise<void> {
    try {
      const child = await startChild<RunWorkflow>(WORKFLOW_TYPES.run, {
        ...runStart(id, input),
        parentClosePolicy: 'ABANDON',
        cancellationType: 'ABANDON',
      });
      const ending = child.result().catch(endOf);
      if (!input.verdict) void ending.then((end) => this.noteEnded({ id, ...end }));
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      this.unwatched.push(id);
    }
  }
}
