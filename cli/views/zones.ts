import pLimit from 'p-limit';
import type { NeverlostClient } from '../../sdk/client';
import { unlessMissing } from '../failure';

const CONCURRENCY = 8;

interface OfSchedule {
  scheduleId?: string;
}

/** The zone in which to show a run or an alert: its schedule's, or else UTC. */
export class Zones {
  readonly #byScheduleId = new Map<string | undefined, string | undefined>([[undefined, undefined]]);

  constructor(private readonly client: NeverlostClient) {}

  async load(items: OfSchedule[]): Promise<this> {
    const limit = pLimit(CONCURRENCY);
    const ids = new Set(
      items.map(({ scheduleId }) => scheduleId).filter((id) => !this.#byScheduleId.has(id)),
    );
    const read = async (id: string): Promise<unknown> =>
      this.#byScheduleId.set(id, (await unlessMissing(this.client.schedules.get(id)))?.timezone);
    await Promise.all([...ids].map((id) => limit(read, id!)));
    return this;
  }

  of({ scheduleId }: OfSchedule): string | undefined {
    return this.#byScheduleId.get(scheduleId);
  }
}
