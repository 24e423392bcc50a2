import type { VNode } from 'preact';
import { localTime, span } from '../format';
import { href } from '../route';

export interface Bar {
  runId: string;
  at: string;
  valueMs: number;
  isFailed: boolean;
}

/** One bar for each run, oldest first. The timeline has the same figures as text, and the links for a keyboard. */
export function Chart({ title, bars }: { title: string; bars: Bar[] }): VNode {
  const values = bars.map(({ valueMs }) => valueMs).sort((a, b) => a - b);
  const maxMs = values.at(-1) ?? 0;
  const ends = bars.length > 1 ? [bars[0]!, bars.at(-1)!] : bars;
  return (
    <figure class="chart">
      <figcaption class="row between">
        <strong>{title}</strong>
        <span class="small muted">
          median {span(values[values.length >> 1] ?? 0)} · max {span(maxMs)}
        </span>
      </figcaption>
      <div class="plot" aria-hidden="true">
        {bars.map(({ runId, at, valueMs, isFailed }) => (
          <a
            key={runId}
            href={href(['runs', runId])}
            tabIndex={-1}
            class={isFailed ? 'failed' : undefined}
            style={{
              height: `${(100 * valueMs) / (maxMs || 1)}%`,
            }}
            title={`${span(valueMs)}, ${localTime(at)}`}
          />
        ))}
      </div>
      <div class="row between small muted">
        {ends.map(({ at }) => (
          <span>{localTime(at)}</span>
        ))}
      </div>
    </figure>
  );
}
