import { Counter, Gauge, Histogram, Registry } from 'prom-client';

/**
 * Every metric of this process. No label takes a tenant, a queue or a handler, so the number of series
 * is the same for one tenant as for thousands.
 */
export const registry = new Registry();
const registers = [registry];

export function counter<Label extends string>(
  name: string,
  help: string,
  labelNames: Label[],
): Counter<Label> {
  return new Counter({ name: `neverlost_${name}_total`, help, labelNames, registers });
}

export function secondsHistogram<Label extends string>(
  name: string,
  help: string,
  buckets: number[],
  labelNames: Label[] = [],
): Histogram<Label> {
  return new Histogram({ name: `neverlost_${name}_seconds`, help, buckets, labelNames, registers });
}

/** Gives a series for each set of labels that `read` returns, and none while it throws. */
export function gauge(
  name: string,
  help: string,
  labelNames: string[],
  read: () => Promise<Array<[labels: Record<string, string>, value: number]>>,
): void {
  new Gauge({
    name: `neverlost_${name}`,
    help,
    labelNames,
    registers,
    async collect() {
      const series = await read().catch(() => []);
      this.reset();
      // An unlabelled gauge is reset to 0, which would read as good news.
      if (labelNames.length === 0) this.remove();
      for (const [labels, value] of series) this.set(labels, value);
    },
  });
}
