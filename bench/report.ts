import type { Tally } from './receipts';

export interface Target {
  atLeast?: number;
  atMost?: number;
}

function figure(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  return value.toLocaleString(
    'en-US',
    Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );
}

/** A side that lost runs is infinitely late, and any figure would meet its target beside that. */
function ratio(over: number, under: number): number {
  return Number.isFinite(over) && Number.isFinite(under) ? over / under : NaN;
}

/** The figures of one run, as a Markdown table. */
export class Report {
  readonly curves: Record<string, Record<string, number[]>> = {};
  private readonly rows: string[][] = [];
  private readonly startedAt = Date.now();
  isShort = false;

  progress(text: string): void {
    console.error(`[${Math.round((Date.now() - this.startedAt) / 1000)} s] ${text}`);
  }

  /** A figure that stands by itself. */
  value(name: string, value: number, target?: Target): void {
    this.add([name, figure(value), '', ''], value, target);
  }

  /** A figure beside the one that it is held against. The target is for `ours / other`. */
  share(name: string, ours: number, other: number, target?: Target): void {
    const share = ratio(ours, other);
    this.add([name, figure(ours), figure(other), `${figure(share)}×`], share, target);
  }

  /** The same where less is better. The target is for `other / ours`. */
  gain(name: string, ours: number, other: number, target?: Target): void {
    const gain = ratio(other, ours);
    this.add([name, figure(ours), figure(other), `${figure(gain)}× lower`], gain, target);
  }

  faults(name: string, ours: Tally, other?: Tally): void {
    const show = (each?: Tally): string => (each ? `${each.lost}, ${each.doubled}, ${each.early}` : '');
    this.add(
      [`${name}: lost, doubled, early`, show(ours), show(other), ''],
      ours.lost + ours.doubled + ours.early,
      { atMost: 0 },
    );
  }

  table(): string {
    const head = ['Measure', 'neverlost', 'Beside', 'Ratio', 'Target', 'Met'];
    return [head, head.map(() => '---'), ...this.rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
  }

  private add(cells: string[], judged: number, { atLeast, atMost }: Target = {}): void {
    const bound = [atLeast !== undefined && `≥ ${atLeast}`, atMost !== undefined && `≤ ${atMost}`]
      .filter(Boolean)
      .join(', ');
    const isMet = judged >= (atLeast ?? -Infinity) && judged <= (atMost ?? Infinity);
    this.isShort ||= bound !== '' && !isMet;
    this.rows.push([...cells, bound, bound && (isMet ? 'yes' : '**no**')]);
    this.progress(this.rows.at(-1)?.join(' | ') ?? '');
  }
}
