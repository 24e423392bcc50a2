import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { isApiError, type Preview, type PreviewRequest } from '../../sdk/client';
import { Loaded } from '../components/loaded';
import { Card } from '../components/page';
import { State } from '../components/state';
import { Table } from '../components/table';
import { READER_ZONE, readerOffsetMinutes, span, timeAtOffset } from '../format';
import { type Live, PACE_MS, useLive } from '../live';

/** More than a year of daily fires, so that the next clock change is among them. */
const FIRES_READ = 370;
const FIRES_SHOWN = 5;
const TYPING_PAUSE_MS = 250;

export function usePreview(timing: PreviewRequest): Live<Preview> {
  const [settled, settle] = useState(timing);
  useEffect(() => {
    const timer = setTimeout(() => settle(timing), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [JSON.stringify(timing)]);
  return useLive((client) => client.preview({ ...settled, count: FIRES_READ }), settled, PACE_MS.once);
}

interface Clock {
  zone: string;
  /** At each fire, in minutes. */
  offsets: number[];
}

function shiftAt({ offsets }: Clock, index: number): number {
  return index === 0 ? 0 : offsets[index]! - offsets[index - 1]!;
}

function FireTable({
  fires,
  clocks,
  indexes,
}: {
  fires: string[];
  clocks: Clock[];
  indexes: number[];
}): VNode {
  const cell = (clock: Clock, index: number): VNode => {
    const shift = shiftAt(clock, index);
    return (
      <>
        <time dateTime={fires[index]}>{timeAtOffset(fires[index]!, clock.offsets[index]!)}</time>
        {shift !== 0 && (
          <div class="small">
            <State
              look={[
                `Clocks ${shift > 0 ? 'forward' : 'back'} ${span(Math.abs(shift) * 60_000)}`,
                'warn',
                'clock',
              ]}
            />
          </div>
        )}
      </>
    );
  };
  const columns = clocks.map((clock) => ({ title: clock.zone, cell: (index: number) => cell(clock, index) }));
  return <Table rows={indexes} keyOf={String} columns={columns} isAlwaysGrid empty="No fire lies ahead." />;
}

function Fires({
  preview: { fires, offsets, description },
  zone,
}: {
  preview: Preview;
  zone?: string;
}): VNode {
  const own = { zone: 'Your time', offsets: fires.map(readerOffsetMinutes) };
  const clocks = !zone ? [own] : zone === READER_ZONE ? [{ zone, offsets }] : [{ zone, offsets }, own];
  const all = [...fires.keys()];
  const changeAt = all.find((index) => clocks.some((clock) => shiftAt(clock, index) !== 0)) ?? 0;
  return (
    <>
      <p class="padded" role="status">
        <strong>{description}</strong>
      </p>
      <FireTable fires={fires} clocks={clocks} indexes={all.slice(0, FIRES_SHOWN)} />
      {changeAt >= FIRES_SHOWN && (
        <>
          <h3 class="subheading">At the next clock change</h3>
          <FireTable fires={fires} clocks={clocks} indexes={all.slice(changeAt - 1, changeAt + 2)} />
        </>
      )}
    </>
  );
}

export function PreviewCard({ live, timing }: { live: Live<Preview>; timing: PreviewRequest }): VNode {
  return (
    <Card title="Next fires" aside={`You are in ${READER_ZONE}`}>
      {isApiError(live.error, 'invalid_request') ? (
        <p class="empty">Correct the {live.error.errors[0]?.field} to see its fires.</p>
      ) : (
        <Loaded live={live}>{(preview) => <Fires preview={preview} zone={timing.timezone} />}</Loaded>
      )}
    </Card>
  );
}
