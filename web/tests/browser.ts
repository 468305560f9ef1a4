import { execFileSync } from 'node:child_process';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';
import type { Role } from '../src/api/types';
import { PATIENCE_MS, type Duly } from './duly';

export const WIDE = { viewport: { width: 1360, height: 860 } };
export const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };

/** The one that $CHROMIUM names, or the one on the PATH. It can look up no outside host. */
export function launch(): Promise<Browser> {
  const find = 'command -v "${CHROMIUM:-chromium}" || command -v chromium-browser';
  return chromium.launch({
    executablePath: execFileSync('sh', ['-c', find], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.*',
    ],
  });
}

/** A page in a profile of its own. `onFault` hears of uncaught errors and of breaches of the CSP. */
export async function newPage(
  browser: Browser,
  duly: Duly,
  options: BrowserContextOptions,
  onFault: (text: string) => void,
): Promise<Page> {
  const context = await browser.newContext({
    baseURL: duly.url,
    timezoneId: 'America/New_York',
    reducedMotion: 'reduce',
    ...WIDE,
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  page.on('pageerror', (error) => onFault(error.stack ?? error.message));
  page.on('console', (message) => {
    // The browser logs each 4xx and each lost connection, which the console is meant to handle.
    const isRefusal =
      message.text().startsWith('Failed to load resource') &&
      message.location().url.includes('/api/v1/');
    if (message.type() === 'error' && !isRefusal) onFault(message.text());
  });
  return page;
}

/** Gives the page's profile a session, without the time that a password's hash takes. */
export async function logIn(page: Page, duly: Duly, role: Role): Promise<void> {
  const code = new URL(await duly.link(role)).hash.slice(1);
  const answer = await page.request.post(`${duly.url}/api/v1/links/redeem`, { data: { code } });
  if (!answer.ok()) throw new Error(await answer.text());
}

/** Waits until a screen is there and nothing on it is loading. */
export async function settled(page: Page): Promise<void> {
  await page.locator('body:has(h1):not(:has([aria-busy=true]))').waitFor();
}
