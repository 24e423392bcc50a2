import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Backfill, NeverlostClient } from '../../sdk/client';
import { announce } from '../action';
import { Dialog } from '../components/form';
import { Notice } from '../components/page';
import { Time } from '../components/time';
import { count, number } from '../format';
import { PACE_MS, useLive } from '../live';
import { call } from '../session';

async function runningBackfills(client: NeverlostClient, id: string): Promise<Backfill[]> {
  const running = [];
  for await (const backfill of client.backfills.list(id))
    if (backfill.status === 'RUNNING') running.push(backfill);
  return running;
}

export function Backfills({ id }: { id: string }): VNode {
  const { data = [] } = useLive(
    (client) => runningBackfills(client, id),
    id,
    (running) => (running?.length ? PACE_MS.list : PACE_MS.summary),
  );
  const [stopping, setStopping] = useState<string>();
  const stop = async (): Promise<void> => {
    await call((client) => client.backfills.cancel(id, stopping!));
    announce('The backfill is cancelled.');
  };
  return (
    <>
      {data.map((backfill) => (
        <Notice key={backfill.id} tone="busy">
          Backfilling <Time at={backfill.from} /> to <Time at={backfill.to} />: {number(backfill.remaining)}{' '}
          of {count(backfill.count, 'fire')} left, {number(backfill.failed)} failed.{' '}
          <button class="plain" onClick={() => setStopping(backfill.id)}>
            Cancel backfill
          </button>
        </Notice>
      ))}
      {stopping && (
        <Dialog
          title="Cancel this backfill?"
          confirm="Cancel backfill"
          isDangerous
          write={stop}
          onClose={() => setStopping(undefined)}
        >
          <p>The fires that it has not reached will not run.</p>
        </Dialog>
      )}
    </>
  );
}
