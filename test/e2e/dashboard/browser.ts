import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome'];
/** Without these, Chromium calls its maker's servers. */
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const WAIT_MS = 45_000;
export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 360, height: 740 };

export function launchChromium(): Promise<Browser> {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = PROGRAMS.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  const executablePath = process.env.CHROMIUM_PATH || onPath;
  if (executablePath) return chromium.launch({ executablePath, args: FLAGS });
  throw new Error(
    'These tests need Chromium or Chrome. Install it (on Debian: apt-get install chromium), ' +
      'or set CHROMIUM_PATH to the program.',
  );
}

export interface Tab {
  page: Page;
  /** Script errors, breaches of the content security policy, and requests to other origins. */
  faults: string[];
  /** The path and query of each call to the API. */
  calls: string[];
  open(view: string): Promise<void>;
  click(name: string | RegExp, role?: 'button' | 'link'): Promise<void>;
  fill(fields: Record<string, string>): Promise<void>;
  sees(text: string | RegExp): Promise<void>;
  /** Waits for the field to be marked invalid, and gives what a screen reader says of it. */
  errorAt(label: string): Promise<string>;
}

export async function newTab(
  browser: Browser,
  apiUrl: string,
  options?: BrowserContextOptions,
): Promise<Tab> {
  const context = await browser.newContext({ viewport: DESKTOP, timezoneId: 'Asia/Tokyo', ...options });
  context.setDefaultTimeout(WAIT_MS);
  const page = await context.newPage();
  const [faults, calls]: [string[], string[]] = [[], []];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => {
    // A refusal by the API is logged too, and is no fault of the page.
    if (message.type() === 'error' && !message.location().url.includes('/v1/')) faults.push(message.text());
  });
  page.on('request', (request) => {
    const url = request.url();
    if (url.startsWith(`${apiUrl}/v1/`)) calls.push(url.slice(apiUrl.length));
    else if (!url.startsWith(`${apiUrl}/`) && !url.startsWith('data:')) faults.push(`requested ${url}`);
  });
  const field = (label: string) => page.getByLabel(label, { exact: true });
  return {
    page,
    faults,
    calls,
    open: async (view) => void (await page.goto(`${apiUrl}/#/${view}`)),
    click: (name, role = 'button') => page.getByRole(role, { name, exact: true }).first().click(),
    async fill(fields) {
      for (const [label, value] of Object.entries(fields)) await field(label).fill(value);
    },
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    async errorAt(label) {
      await field(label).and(page.locator('[aria-invalid=true]')).waitFor();
      const [id] = (await field(label).getAttribute('aria-describedby'))!.split(' ');
      return page.locator(`[id="${id}"]`).innerText();
    },
  };
}

export async function signIn(tab: Tab, key: string): Promise<void> {
  await tab.fill({ 'API key': key });
  await tab.page.keyboard.press('Enter');
  await tab.sees('Sign out');
}

/** What axe-core finds wrong with the view, light on a desktop and dark on a phone, and whether it is too wide. */
export async function accessibilityFaults({ page }: Tab): Promise<string[]> {
  await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const faults = [];
  for (const [colorScheme, viewport] of [
    ['dark', PHONE],
    ['light', DESKTOP],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    const { violations }: axe.AxeResults = await page.evaluate(
      'axe.run({ preload: false, resultTypes: ["violations"] })',
    );
    faults.push(
      ...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme}, ${id}: ${html}`)),
    );
    if (await page.evaluate('document.documentElement.scrollWidth > innerWidth')) {
      faults.push(`scrolls sideways at ${viewport.width}px`);
    }
  }
  return faults;
}
