import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium, newTab, signIn } from '../../test/e2e/dashboard/browser';
import { neverlost } from '../../test/support/program';
import type { Case } from '../bench-case';
import { residentMb } from '../cost';
import { range, timed, timings } from '../load';
import { percentile } from '../receipts';
import type { Report } from '../report';
import { type Rig, withRig } from '../rig';
import { reportSchedule, saveReportSchedules } from '../sleepers';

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
    const schedules = range(5000).map((index) => ({ id: `report-${index}`, ...reportSchedule(index) }));
    writeFileSync(file, JSON.stringify({ set: 'bench', schedules }, null, 2));
    report.value('`apply` of 5,000 new schedules, s', (await timed(() => cli('apply', '-f', file))) / 1000);
    await settled();
    report.value('The same again, unchanged, s', (await timed(() => cli('apply', '-f', file))) / 1000, {
      atMost: 20,
    });

    await saveReportSchedules(tenant, 5000, 10_000);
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
