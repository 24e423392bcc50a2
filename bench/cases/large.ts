import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium, newTab, signIn } from '../../test/e2e/dashboard/browser';
import { neverlost } from '../../test/support/program';
import type { Case } from '../bench-case';
import { residentMb } from '../cost';
import { inParallel, iso, ok, range, timed, timings } from '../load';
import { percentile } from '../receipts';
import type { Report } from '../report';
import { type Rig, withRig } from '../rig';

/** Half a day away, so that nothing fires while the lists are timed. */
function scheduleBody(index: number): object {
  const hour = (new Date().getUTCHours() + 12) % 24;
  const labels = { team: `team-${index % 20}` };
  return { cron: `${index % 60} ${hour} * * *`, timezone: 'UTC', handler: 'work', labels };
}

const READS = [
  '/v1/schedules',
  '/v1/schedules?label=team%3Dteam-7',
  '/v1/schedules?status=PAUSED',
  '/v1/schedules?search=report-123',
  '/v1/runs',
  '/v1/runs?state=MISSED',
  '/v1/runs?state=FAILED',
  '/v1/runs?jobId=job-77',
  '/v1/tenant',
];

async function fill({ tenant, settled }: Rig, from: number, to: number): Promise<void> {
  await inParallel(range(to).slice(from), (index) =>
    ok(tenant.put(`/v1/schedules/report-${index}`, scheduleBody(index))),
  );
  // Jobs that have already expired are the cheapest way to real, ended runs.
  const job = { runAt: iso(Date.now() - 60_000), expiresAfter: '1s', handler: 'work' };
  const jobs = range(to * 0.4)
    .slice(from * 0.4)
    .map((index) => ({ id: `job-${index}`, ...job }));
  while (jobs.length > 0) await ok(tenant.post('/v1/jobs', { jobs: jobs.splice(0, 500) }));
  await settled();
}

async function medianMs({ tenant }: Rig, path: string): Promise<number> {
  return percentile(await timings(15, () => ok(tenant.get(path))), 0.5);
}

export const manySchedules: Case = ({ report }) =>
  withRig('neverlost', async (rig) => {
    await fill(rig, 0, 5000);
    const small = await inParallel(READS, (path) => medianMs(rig, path), 1);
    for (const from of range(9).map((step) => 5000 * (step + 1))) {
      report.progress(`${from} schedules, ${Math.round(residentMb([rig.stack.worker.pid]))} MB`);
      await fill(rig, from, from + 5000);
    }
    for (const [index, path] of READS.entries()) {
      const name = `\`${path}\` at 50,000 schedules and 20,000 runs, beside a tenth, ms`;
      report.share(name, await medianMs(rig, path), small[index] ?? NaN, { atMost: 2 });
    }
    report.value("The platform's memory at 50,000 schedules, MB", residentMb([rig.stack.worker.pid]), {
      atMost: 1500,
    });
    report.value("The embedded server's, MB", residentMb([rig.stack.temporal.pid]));
  });

async function timeDashboard(report: Report, { stack, tenant }: Rig): Promise<void> {
  const browser = await launchChromium();
  try {
    const tab = await newTab(browser, stack.apiUrl);
    await tab.open('schedules');
    await signIn(tab, tenant.key);
    const firstPageMs = await timed(async () => {
      await tab.page.reload();
      await tab.sees(/^report-\d+$/);
    });
    const searchMs = await timed(async () => {
      await tab.fill({ Search: 'report-1234' });
      await tab.sees(/^report-1234$/);
    });
    report.value('Dashboard at 10,000 schedules: loading the first page, ms', firstPageMs, { atMost: 1000 });
    report.value('Dashboard at 10,000 schedules: a search, ms', searchMs, { atMost: 1000 });
  } finally {
    await browser.close();
  }
}

export const interfaces: Case = ({ report }) =>
  withRig('neverlost', async (rig) => {
    const { stack, tenant, settled } = rig;
    const cli = async (...args: string[]): Promise<void> => {
      const program = neverlost(args, { NEVERLOST_URL: stack.apiUrl, NEVERLOST_API_KEY: tenant.key });
      if ((await program.exited) !== 0) throw new Error(program.output.slice(-2000));
    };
    const file = join(stack.dataDir, 'schedules.json');
    const schedules = range(5000).map((index) => ({ id: `report-${index}`, ...scheduleBody(index) }));
    writeFileSync(file, JSON.stringify({ set: 'bench', schedules }, null, 2));
    report.value('`apply` of 5,000 new schedules, s', (await timed(() => cli('apply', '-f', file))) / 1000);
    await settled();
    report.value('The same again, unchanged, s', (await timed(() => cli('apply', '-f', file))) / 1000, {
      atMost: 20,
    });

    await inParallel(range(10_000).slice(5000), (index) =>
      ok(tenant.put(`/v1/schedules/report-${index}`, scheduleBody(index))),
    );
    await settled();
    for (const args of [
      ['schedules', 'list'],
      ['schedules', 'get', 'report-1'],
      ['runs', 'list'],
    ]) {
      const ms = percentile(await timings(5, () => cli(...args)), 0.5);
      report.value(`\`neverlost ${args.join(' ')}\` at 10,000 schedules, ms`, ms, { atMost: 400 });
    }
    await timeDashboard(report, rig);
    report.value("The platform's memory at 10,000 schedules, MB", residentMb([stack.worker.pid]));
  });
