import type { Browser } from 'playwright-core';
import { sharedStack } from '../../support/shared';
import { admin, newTenant, type TestTenant } from '../../support/tenant';
import { until } from '../../support/until';
import { accessibilityFaults, launchChromium, newTab, signIn, type Tab } from './browser';

const NIGHTLY = { cron: '0 2 29 2 *', timezone: 'UTC', handler: 'settle' };

let browser: Browser;
let tab: Tab;
let tenant: TestTenant;

beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

beforeEach(async () => {
  [tenant, tab] = await Promise.all([newTenant(), newTab(browser, sharedStack().apiUrl)]);
});
afterEach(async () => {
  await tab.page.context().close();
  expect(tab.faults).toEqual([]);
});

async function visit(view: string) {
  await tab.open(view);
  await signIn(tab, tenant.key);
}

async function expectAccessible() {
  expect(await accessibilityFaults(tab)).toEqual([]);
}

const hasState = (state: string) => tab.page.locator('.heading').getByText(state, { exact: true }).waitFor();
const stored = async (id: string) => (await tenant.get(`/v1/schedules/${id}`)).body;

test('a tenant signs in, makes a schedule, runs it, sees why it failed and retries it', async () => {
  let isBankDown = true;
  await tenant.worker(
    {
      settle(run) {
        if (isBankDown) throw new Error('The bank did not answer');
        return { sentTo: run.payload.bank };
      },
    },
    { identity: 'settler-1' },
  );

  await tab.open('');
  for (const [key, refusal] of [
    ['not-a-key', /unknown/],
    [sharedStack().adminKey, /not the admin key/],
  ] as const) {
    await tab.fill({ 'API key': key });
    await tab.click('Sign in');
    await tab.sees(refusal);
  }
  await expectAccessible();
  await signIn(tab, ` ${tenant.key} `);
  await tab.sees('Run your first job');
  await expectAccessible();

  await tab.click('New schedule', 'link');
  await tab.fill({ 'Cron expression': '0 25 * * *' });
  expect(await tab.errorAt('Cron expression')).toMatch(/25/);
  await tab.fill({ 'Cron expression': '0 9 1 * *', 'Time zone': 'America/New_York' });
  await tab.sees(/Clocks (forward|back) 1h/);
  const firstFire = tab.page.getByRole('region', { name: 'Next fires' }).getByRole('row').nth(1);
  expect(await firstFire.innerText()).toMatch(/ 1, 09:00\s.* 1, 2[23]:00/s);

  await tab.fill({ Id: 'report', Handler: 'settle', Payload: '{"bank": ', 'Most attempts': 'eleven' });
  await tab.click('Create schedule');
  expect(await tab.errorAt('Payload')).toMatch(/must be JSON/);
  await tab.fill({ Payload: '{"bank": "first"}' });
  await tab.click('Create schedule');
  expect(await tab.errorAt('Most attempts')).toMatch(/1 to 10/);
  await expectAccessible();
  await tab.fill({ 'Most attempts': '1' });
  await tab.click('Create schedule');

  await tab.click('Run now');
  await expectAccessible();
  await tab.click('Start run');
  await hasState('Failed');
  await tab.sees('The bank did not answer');
  await tab.sees('settler-1');
  await expectAccessible();

  await until('the failure is listed', async () => (await tenant.get('/v1/runs?state=FAILED')).body.items[0]);
  await tab.click('Overview', 'link');
  await tab.sees('Needs attention');
  await expectAccessible();
  await tab.page
    .getByRole('region', { name: 'Needs attention' })
    .getByRole('link', { name: 'report' })
    .click();
  isBankDown = false;
  await tab.click('Retry');
  await tab.click('Retry run');
  await hasState('Succeeded');
  await tab.sees('"sentTo": "first"');

  await tab.click('report', 'link');
  await tab.sees('Lag and duration');
  await expectAccessible();
  for (const [section, text] of [
    ['Schedules', 'on day 1 of the month'],
    ['Runs', 'The bank did not answer'],
    ['Alerts', 'Signing secret'],
  ]) {
    await tab.click(section, 'link');
    await tab.sees(text);
    await expectAccessible();
  }
}, 240_000);

test('an edit keeps every other field, and one that was made meanwhile', async () => {
  const definition = {
    ...NIGHTLY,
    ...{
      dstGap: 'skip',
      dstRepeat: 'both',
      spread: '5m',
      maxRuns: 7,
      skipDates: ['2032-02-29', '2036-02-29'],
    },
    ...{ startAt: '2030-11-03T06:30:15.250Z', endAt: '2090-01-01T00:00:00.000Z', heartbeatTimeout: 'off' },
    ...{ queue: 'q', payload: null, overlap: 'REPLACE', misfire: { policy: 'SKIP', window: '20s' } },
    ...{ retry: { jitter: 0, multiplier: 1.5 }, labels: { team: ' a=b ' }, description: 'two\nlines' },
  };
  await tenant.put('/v1/schedules/report', { ...definition, paused: true });
  await visit('schedules/report/edit');
  await tab.fill({ Handler: 'mine' });
  const { body: theirs } = await tenant.put('/v1/schedules/report', { ...definition, queue: 'theirs' });

  await tab.click('Save changes');
  await tab.sees('someone changed queue');
  expect((await stored('report')).etag).toBe(theirs.etag);
  await tab.click('Save changes');
  await hasState('Paused');
  const changing = { etag: expect.any(String), updatedAt: expect.any(String) };
  expect(await stored('report')).toEqual({ ...theirs, ...changing, handler: 'mine' });

  await tab.open('schedules/~new');
  await tab.fill({ Id: 'report', Handler: 'other' });
  await tab.click('Create schedule');
  expect(await tab.errorAt('Id')).toMatch(/taken/);
  expect((await stored('report')).handler).toBe('mine');
});

test('a schedule is paused by keyboard alone, then resumed, backfilled and deleted', async () => {
  await tenant.put('/v1/schedules/report', NIGHTLY);
  await visit('schedules/report');
  await hasState('Active');
  const { keyboard } = tab.page;
  await until('Pause has the focus', async () => {
    await keyboard.press('Tab');
    return tab.page.evaluate('document.activeElement.textContent === "Pause"');
  });
  await keyboard.press('Enter');
  await tab.sees('Tell your team why');
  await keyboard.type('Year-end freeze\n');
  await hasState('Paused');
  await tab.sees('Year-end freeze');
  expect(await tab.page.locator(':focus').innerText()).toBe('Resume');
  await keyboard.press('Enter');
  await tab.click('Resume schedule');
  await hasState('Active');

  await tab.click('Backfill');
  await tab.fill({ From: '2020-01-01T00:00', 'Until, not including': '2024-02-29T11:01' });
  await tab.click('Start backfill');
  await tab.sees('2 of 2 fires left');
  await tab.click('Cancel backfill');
  await tab.page.getByRole('dialog').getByRole('button', { name: 'Cancel backfill' }).click();
  await tab.sees('The backfill is cancelled');

  await tab.click('Delete');
  await tab.click('Delete schedule');
  await tab.sees('No schedules yet');
  expect((await stored('report')).code).toBe('not_found');
});

test('a skipped fire links to the run that blocked it, which waits for a worker', async () => {
  await tenant.put('/v1/schedules/busy', { every: '1s', handler: 'sync', queue: 'unattended' });
  await until('a skip', async () => (await tenant.get('/v1/runs?state=SKIPPED_OVERLAP')).body.items[0]);
  await tenant.post('/v1/schedules/busy/pause');
  await visit('');
  await tab.sees('No worker is taking runs from this queue');

  await tab.open('schedules/busy');
  await tab.sees('Every fire is accounted for');
  await tab.click('an earlier run', 'link');
  await hasState('Queued');
  await tab.sees('Waiting for a worker on queue unattended');
});

test('a job is found and cancelled, the webhook is set, and a revoked key signs out', async () => {
  await tenant.put('/v1/jobs/cart:8812', { delay: '1h', handler: 'expire' });
  await visit('jobs');
  await tab.sees('cart:8812');
  await expectAccessible();
  await tab.fill({ 'Go to job': 'cart:8812' });
  await tab.page.keyboard.press('Enter');
  await tab.click('Cancel');
  await tab.click('Cancel run');
  await hasState('Cancelled');

  await tab.click('Alerts', 'link');
  await tab.fill({ URL: 'not a URL' });
  await tab.click('Save webhook');
  expect(await tab.errorAt('URL')).toMatch(/http/);
  const alertWebhook = `${sharedStack().apiUrl}/hook`;
  await tab.fill({ URL: alertWebhook });
  await tab.click('Save webhook');
  await tab.sees('The webhook is saved');
  expect((await tenant.get('/v1/tenant')).body.alertWebhook).toBe(alertWebhook);

  const path = `/v1/admin/tenants/${tenant.id}`;
  await admin().delete(`${path}/keys/${(await admin().get(path)).body.keys[0].id}`);
  await tab.sees('Your key has been revoked');
  expect(await tab.page.evaluate('sessionStorage.length + localStorage.length')).toBe(0);
});
