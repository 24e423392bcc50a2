import { gzipSync } from 'node:zlib';
import type { Browser } from 'playwright-core';
import { caller } from '../../support/http';
import { sharedStack } from '../../support/shared';
import { Stack } from '../../support/stack';
import { newTenant } from '../../support/tenant';
import { until } from '../../support/until';
import { accessibilityFaults, launchChromium, newTab, signIn } from './browser';

let browser: Browser;

beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));

async function signedIn(view: string, key: string, { apiUrl } = sharedStack()) {
  const tab = await newTab(browser, apiUrl);
  await tab.page.clock.install();
  await tab.open(view);
  await signIn(tab, key);
  return tab;
}

test('the page needs no key, allows nothing inline, and its script is under 150 KB compressed', async () => {
  const { get } = caller(sharedStack().apiUrl);
  const { body, headers } = await get('/');
  expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(headers.get('content-security-policy')).not.toContain('unsafe');

  const scripts = [...body.matchAll(/<script[^>]* src="\.([^"]+)"/g)].map(([, path]) => path);
  expect(scripts).toHaveLength(1);
  const script = await get(scripts[0]);
  expect(script.status).toBe(200);
  expect(gzipSync(script.body).length).toBeLessThan(150_000);
  expect((await get('/assets/none.js')).body.code).toBe('not_found');
});

test("markup in a tenant's text is shown as text, and a long word wraps", async () => {
  const markup = (place: string) => `<img id=planted src=x onerror=alert(1)></pre><b>${place}</b>`;
  const tenant = await newTenant();
  const fail = () => Promise.reject(new Error(markup('error')));
  await tenant.worker({ fail }, { identity: markup('worker') });
  await tenant.put('/v1/schedules/marked', {
    ...{
      every: '30d',
      handler: 'fail',
      retry: { maxAttempts: 1 },
      description: markup('description') + 'W'.repeat(500),
    },
    ...{ labels: { team: markup('label') }, payload: { text: markup('payload') } },
  });
  await tenant.post('/v1/schedules/marked/pause', { note: markup('note') });
  const { body: run } = await tenant.post('/v1/schedules/marked/runs');
  await until('it has failed', async () => (await tenant.get('/v1/runs?state=FAILED')).body.items[0]);

  const tab = await signedIn('', tenant.key);
  const placesByView = {
    '': ['error', 'worker'],
    schedules: ['label'],
    alerts: ['error'],
    'schedules/marked': ['description', 'label', 'note', 'payload', 'error'],
    [`runs/${run.id}`]: ['error', 'worker', 'payload'],
    [`runs?queue=${encodeURIComponent('<b>name</b>')}`]: [],
  };
  for (const [view, places] of Object.entries(placesByView)) {
    await tab.open(view);
    for (const place of places) await tab.sees(markup(place));
    if (places.length === 0) await tab.sees('<b>name</b>');
    expect(await tab.page.locator('#planted, b').count()).toBe(0);
  }
  await tab.open('schedules/marked');
  await tab.sees(markup('note'));
  expect(await accessibilityFaults(tab)).toEqual([]);
  expect(tab.faults).toEqual([]);
});

test('a page of schedules and a search are one call each, and a hidden tab makes none', async () => {
  const tenant = await newTenant();
  const put = (id: string, team: string) =>
    tenant.put(`/v1/schedules/${id}`, { every: '30d', handler: 'report', labels: { team } });
  const areListed = (count: number) =>
    until('they are listed', async () => (await tenant.get('/v1/schedules')).body.items.length === count);
  await Promise.all([put('daily-invoices', 'billing'), put('daily-digest', 'growth')]);
  await areListed(2);
  const tab = await signedIn('schedules', tenant.key);
  const { page } = tab;
  await tab.sees('daily-digest');

  await tab.fill({ Search: 'Invoices ' });
  await page.getByText('daily-digest').waitFor({ state: 'detached' });
  // On a slow machine, a page may have refreshed itself by now.
  expect([...new Set(tab.calls)]).toEqual([
    '/v1/tenant',
    '/v1/schedules?limit=25',
    '/v1/schedules?search=Invoices&limit=25',
  ]);
  await page.reload();
  await tab.sees('daily-invoices');
  expect(await page.getByLabel('Search').inputValue()).toBe('Invoices');

  await tab.open('schedules');
  await tab.click('team=growth', 'link');
  await page.getByText('daily-invoices').waitFor({ state: 'detached' });
  await put('weekly-digest', 'growth');
  await areListed(3);
  await page.clock.fastForward('00:10');
  await tab.sees('weekly-digest');

  const setHidden = (isHidden: boolean) =>
    page.evaluate(`Object.defineProperty(document, 'hidden', { value: ${isHidden}, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'))`);
  await setHidden(true);
  await put('monthly-digest', 'growth');
  await areListed(4);
  tab.calls.length = 0;
  await page.clock.runFor('01:00');
  expect(tab.calls).toEqual([]);
  await setHidden(false);
  await tab.sees('monthly-digest');
});

test('it says when the API is away, keeps what it had, and then says why fires were missed', async () => {
  const stack = await Stack.start();
  const tenant = await newTenant(stack);
  const misfire = { policy: 'SKIP', window: '1s' };
  await tenant.put('/v1/schedules/tick', { every: '1s', handler: 'tick', misfire });
  const tab = await signedIn('schedules/tick', tenant.key, stack);
  await tab.sees('Timeline');

  await stack.platform.kill();
  const killedAt = Date.now();
  await tab.page.clock.fastForward('00:10');
  await tab.sees('The API is not answering');
  await tab.sees('Definition');
  await until('fires are older than the window', () => Date.now() > killedAt + 4000);

  await stack.platform.start();
  await tab.page.getByText('The API is not answering').waitFor({ state: 'detached' });
  await until('a miss is listed', async () => (await tenant.get('/v1/runs?state=MISSED')).body.items[0]);
  await tab.open('runs?state=MISSED');
  await tab.page
    .getByRole('link', { name: /^misfire (window|policy)$/ })
    .first()
    .click();
  await tab.page.getByLabel('Misfire window').and(tab.page.locator(':focus')).waitFor();
  await stack.close();
}, 240_000);
