import { toInstant } from '../../domain/instant';
import type { Random } from '../support/random';
import { type Team, TEMPLATE } from './team';

export interface Job {
  team: Team;
  runId: string;
  /** As the last answered save left them. */
  runAt: number;
  edition: number;
}

/** Puts a job, and then sometimes moves or cancels it. Undefined if it was refused. */
export async function submitJob(team: Team, id: string, random: Random): Promise<Job | undefined> {
  const [delayMs, movedDelayMs, roll] = [
    random.between(0, 20_000),
    random.between(0, 20_000),
    random.between(0, 9),
  ];
  const put = (runAt: number, edition: number) =>
    team.call('put', `/v1/jobs/${id}`, {
      ...TEMPLATE,
      runAt: toInstant(runAt),
      payload: { workMs: 200, edition },
    });

  const runAt = Date.now() + delayMs;
  const answer = await put(runAt, 0);
  if (!team.expect(answer, answer.isRepeat ? [200, 201] : [201], `put of ${id}`)) return undefined;
  const job = { team, runId: answer.body.id, runAt, edition: 0 };
  team.accepted.add(job.runId);

  if (roll < 2) await team.cancel(job.runId);
  // A try that got no answer could still arrive, and move the job back.
  if (roll < 8 || answer.isRepeat) return job;
  const movedAt = Date.now() + movedDelayMs;
  const moved = await put(movedAt, 1);
  team.expect(moved, [200, 409], `move of ${id}`);
  return moved.status === 200 ? { ...job, runAt: movedAt, edition: 1 } : job;
}
