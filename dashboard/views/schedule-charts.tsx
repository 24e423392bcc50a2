import type { VNode } from 'preact';
import type { Run } from '../../sdk/client';
import { type Bar, Chart } from '../components/chart';
import { Card } from '../components/page';
import { lagMsOf } from '../components/run-story';

function durationMsOf({ attempts }: Run): number | undefined {
  const last = attempts.at(-1);
  return last?.endedAt ? Date.parse(last.endedAt) - Date.parse(last.startedAt) : undefined;
}

function barsOf(runs: Run[], measure: (run: Run) => number | undefined): Bar[] {
  return runs
    .flatMap((run) => {
      const valueMs = measure(run);
      const at = run.attempts[0]?.startedAt;
      return valueMs === undefined || !at
        ? []
        : [{ runId: run.id, at, valueMs, isFailed: run.state === 'FAILED' }];
    })
    .sort((a, b) => a.at.localeCompare(b.at));
}

export function Charts({ runs }: { runs: Run[] }): VNode | null {
  const charts = Object.entries({ Lag: barsOf(runs, lagMsOf), Duration: barsOf(runs, durationMsOf) }).filter(
    ([, bars]) => bars.length > 0,
  );
  if (charts.length === 0) return null;
  const legend = (
    <>
      Lag is the wait for a worker · <span class="key" /> failed
    </>
  );
  return (
    <Card title="Lag and duration" aside={legend}>
      <div class="fields padded">
        {charts.map(([title, bars]) => (
          <Chart key={title} title={title} bars={bars} />
        ))}
      </div>
    </Card>
  );
}
