import { isApiError, type NeverlostClient, type Schedule } from '../../sdk/client';
import { CommandError, EXIT } from '../exit';
import { explained, unlessMissing } from '../failure';
import { type Step, stepFor } from './plan';
import { forEach } from './stored';

export interface Outcome {
  /** With the schedule as it was saved. */
  done: Map<Step, Schedule | undefined>;
  failures: Map<Step, CommandError>;
}

async function send({ schedules }: NeverlostClient, step: Step): Promise<Schedule | undefined> {
  const options = { ifMatch: step.current?.etag };
  try {
    if (step.action !== 'delete') return await schedules.put(step.id, step.body, options);
    await unlessMissing(schedules.delete(step.id, options));
    return undefined;
  } catch (error) {
    if (!isApiError(error, 'precondition_failed')) throw error;
    // The other writer may be this very call, repeated after its answer was lost.
    const current = await unlessMissing(schedules.get(step.id));
    const isAsWanted = step.action === 'delete' ? !current : !stepFor(step, current);
    if (isAsWanted) return current;

    throw new CommandError(EXIT.conflict, 'was changed by someone else meanwhile, and is left as it is');
  }
}

/**
 * Each step is one write, and stands alone, so an interruption leaves nothing to repair. Deletes come last,
 * and only if all else was saved: a renamed schedule is never left with neither name.
 */
export async function carryOut(client: NeverlostClient, steps: Step[]): Promise<Outcome> {
  const outcome: Outcome = { done: new Map(), failures: new Map() };
  let isHopeless = false;

  async function attempt(step: Step): Promise<void> {
    if (isHopeless) return;
    try {
      outcome.done.set(step, await send(client, step));
    } catch (error) {
      const failure = explained(error);
      if (!failure) throw error;
      outcome.failures.set(step, failure);
      isHopeless ||= failure.exitCode === EXIT.unavailable || failure.exitCode === EXIT.denied;
    }
  }

  await forEach(
    'Applying',
    steps.filter(({ action }) => action !== 'delete'),
    attempt,
  );
  if (outcome.failures.size > 0) return outcome;
  await forEach(
    'Pruning',
    steps.filter(({ action }) => action === 'delete'),
    attempt,
  );
  return outcome;
}
