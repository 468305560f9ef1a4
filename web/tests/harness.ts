/** `web/run FILE [NAME]` runs a file's tests, or one of them. Each gets a service of its own. */
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import axe from 'axe-core';
import type { BrowserContextOptions, Page } from 'playwright-core';
import type { Role } from '../src/api/types';
import { launch, logIn, newPage, settled } from './browser';
import { Duly } from './duly';

export { assert };
export { PHONE, settled } from './browser';
export { PASSWORD, untilExists, waitFor } from './duly';

export const MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>';

interface Fixtures {
  duly: Duly;
  /** Opens a path in a new page, logged in as an admin unless `role` is another or null. */
  open: (path: string, options?: BrowserContextOptions & { role?: Role | null }) => Promise<Page>;
}

type Body = (fixtures: Fixtures) => Promise<void>;

async function runTest(body: Body) {
  const duly = new Duly(mkdtempSync(join(process.env.DULY_TEST_FOLDER ?? tmpdir(), 'duly-')));
  const browser = await launch();
  const faults: string[] = [];
  let lastPage: Page | undefined;
  const open: Fixtures['open'] = async (path, { role = 'admin', ...options } = {}) => {
    const page = (lastPage = await newPage(browser, duly, options, (text) => faults.push(text)));
    if (role) await logIn(page, duly, role);
    await page.goto(path);
    return page;
  };
  try {
    await duly.serve();
    await body({ duly, open });
    assert.deepEqual(faults, []);
  } catch (error) {
    const picture = join(duly.folder, 'failure.png');
    await lastPage?.screenshot({ path: picture, fullPage: true }).catch(() => {});
    console.error(duly.log, ...faults, `\nThe page: ${picture}`);
    throw error;
  } finally {
    await Promise.all([browser.close(), duly.stop()]);
  }
  rmSync(duly.folder, { recursive: true, force: true, maxRetries: 3 });
}

let earlierTests = Promise.resolve();

/** Call it at the start of a line, where tests/e2e/test_console.py finds it. */
export function test(name: string, body: Body): void {
  if (process.argv[2] && process.argv[2] !== name) return;
  earlierTests = earlierTests
    .then(() => runTest(body))
    .then(
      () => console.log(`ok: ${name}`),
      (error) => {
        console.error(`failed: ${name}`, error);
        process.exitCode = 1;
      },
    );
}

/** Fails on what axe-core finds serious, light or dark, and on a page wider than its window. */
export async function checkAccessibility(page: Page): Promise<void> {
  await settled(page);
  await page.evaluate(`void (window.axe || (() => { ${axe.source} })())`);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(
      (options) => (window as unknown as { axe: typeof axe }).axe.run(options),
      {
        resultTypes: ['violations'],
        preload: false,
        ...(colorScheme === 'dark' && { runOnly: ['color-contrast'] }),
      } satisfies axe.RunOptions,
    );
    const serious = violations.filter(
      ({ impact }) => impact === 'serious' || impact === 'critical',
    );
    assert.deepEqual(
      serious.flatMap(({ nodes }) => nodes.map((node) => `${node.html}: ${node.failureSummary}`)),
      [],
    );
  }
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.ok(width <= (page.viewportSize()?.width ?? 0), `the page is ${width} px wide`);
}
