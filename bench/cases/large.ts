import { setTimeout as sleep } from 'node:timers/promises';
import type { Case } from '../bench-case';
import { residentMb } from '../cost';
import { type HerdResult, herdOn } from '../herd';
import { inParallel, ok, timed } from '../load';
import { percentile } from '../receipts';
import type { Report } from '../report';
import { withRig } from '../rig';
import { saveReportSchedules } from '../sleepers';

const READS = [
  '/v1/schedules',
  '/v1/schedules?label=team%3Dteam-7',
  '/v1/schedules?status=PAUSED',
  '/v1/schedules?search=report-123',
  '/v1/runs',
  '/v1/runs?state=SUCCEEDED',
  '/v1/runs?state=FAILED',
  '/v1/runs?scheduleId=herd-77',
  '/v1/tenant',
];

/** Longer than a count is remembered. */
const PAUSE_MS = 600;

interface Figures {
  herd: HerdResult;
  readsMs: number[];
  platformMb: number;
  serverMb: number;
}

/** The herd's runs are the runs to list, and half as many schedules again are added to its own. */
function measure(report: Report, size: number): Promise<Figures> {
  return withRig('neverlost', async (rig) => {
    const { stack, tenant, settled } = rig;
    const herd = await herdOn(report, rig, { size });
    report.faults(`Herd of ${size.toLocaleString('en-US')}`, herd);
    report.value(`Herd of ${size.toLocaleString('en-US')}: p99 lag, ms`, herd.p99Ms);
    report.progress(`making ${size * 1.5} more schedules`);
    await saveReportSchedules(tenant, 0, size * 1.5);
    await settled();
    const read = (path: string): Promise<number> =>
      sleep(PAUSE_MS).then(() => timed(() => ok(tenant.get(path))));
    const medianMs = async (path: string): Promise<number> =>
      percentile(await inParallel(Array<string>(5).fill(path), read, 1), 0.5);
    const readsMs = await inParallel(READS, medianMs, 1);
    report.progress(`reads, ms: ${readsMs.map(Math.round).join(', ')}`);
    const platformMb = residentMb([stack.worker.pid]);
    report.progress(`memory, MB: ${Math.round(platformMb)}`);
    return {
      herd,
      readsMs,
      platformMb,
      serverMb: residentMb([stack.temporal.pid]),
    };
  });
}

export const large: Case = async ({ report }) => {
  const [whole, tenth] = [await measure(report, 20_000), await measure(report, 2000)];
  const perRunMs = ({ herd }: Figures): number => herd.p99Ms / herd.lagsMs.length;
  report.share('Herd of 20,000: time per run, beside 2,000, ms', perRunMs(whole), perRunMs(tenth), {
    atMost: 1.5,
  });
  for (const [index, path] of READS.entries()) {
    const name = `\`${path}\` at 50,000 schedules and 20,000 runs, beside a tenth, ms`;
    report.share(name, whole.readsMs[index] ?? NaN, tenth.readsMs[index] ?? NaN, { atMost: 2 });
  }
  report.value("The platform's memory at 5,000 schedules, MB", tenth.platformMb);
  report.value("The platform's memory at 50,000 schedules, MB", whole.platformMb, { atMost: 1500 });
  report.value("The embedded server's, MB", whole.serverMb);
};
