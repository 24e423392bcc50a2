import { isApiError, type NeverlostClient } from '../../sdk/client';
import { CommandError, EXIT } from '../exit';
import { explained, unlessMissing } from '../failure';
import { type Step, stepFor } from './plan';
import { forEach } from './stored';

export interface Outcome {
  done: Set<Step>;
  failures: Map<Step, CommandError>;
}

async function send({ schedules }: NeverlostClient, step: Step): Promise<void> {
  const options = { ifMatch: step.current?.etag };
  try {
    if (step.action === 'delete') await unlessMissing(schedules.delete(step.id, options));
    else await schedules.put(step.id, step.body, options);
  } catch (error) {
    if (!isApiError(error, 'precondition_failed')) throw error;
    // The other writer may be this very call, repeated after its answer was lost.
    const current = await unlessMissing(schedules.get(step.id));
    const isAsWanted = step.action === 'delete' ? !current : !stepFor(step, current);
    if (!isAsWanted)
      throw new CommandError(EXIT.conflict, 'was changed by someone else meanwhile, and is left as it is');
  }
}

/**
 * Each step is one write, and stands alone, so an interruption leaves nothing to repair. Deletes come last,
 * and only if all else was saved: a renamed schedule is never left with neither name.
 */
export async function carryOut(client: NeverlostClient, steps: Step[]): Promise<Outcome> {
  const outcome: Outcome = { done: new Set(), failures: new Map() };
  let isHopeless = false;

  async function attempt(step: Step): Promise<void> {
    if (isHopeless) return;
    try {
      await send(client, step);
      outcome.done.add(step);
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
