/** For bench/console. Its arguments: LOGIN_LINK ROUNDS '{"NAME": ["PATH", "TEXT"]}' */
import type { Page } from 'playwright-core';
import { launch, settled, WIDE } from '../tests/browser';
import { PATIENCE_MS } from '../tests/duly';

const link = new URL(process.argv[2] ?? '');
const rounds = Number(process.argv[3]);
const screens = JSON.parse(process.argv[4] ?? '{}') as Record<string, [string, string]>;

/** The page's clock once the text has been drawn and nothing is loading. */
const usableAt = (page: Page, text: string) =>
  page.evaluate(
    async ([wanted, patienceMs]) => {
      const shows = (main: Element | null) =>
        main?.textContent?.includes(wanted) && !main.querySelector('[aria-busy=true]');
      const deadline = performance.now() + patienceMs;
      do {
        await new Promise(requestAnimationFrame);
        if (performance.now() > deadline) throw new Error(`${location.href} lacks ${wanted}`);
      } while (!shows(document.querySelector('main')));
      await new Promise((resolve) => setTimeout(resolve));
      return performance.now();
    },
    [text, PATIENCE_MS] as const,
  );

/** A new page, with the console's files in the cache. */
async function openedMs(page: Page, path: string, text: string): Promise<number> {
  await page.goto(link.origin + path, { waitUntil: 'commit' });
  return usableAt(page, text);
}

/** From another screen of the console. */
async function reachedMs(page: Page, path: string, text: string): Promise<number> {
  const go = (to: string) =>
    page.evaluate((url) => {
      const startedAt = performance.now();
      history.pushState(null, '', url);
      dispatchEvent(new PopStateEvent('popstate'));
      return startedAt;
    }, to);
  await go('/runs/no/screen');
  await usableAt(page, 'Not found');
  const startedAt = await go(path);
  return (await usableAt(page, text)) - startedAt;
}

async function medians(page: Page, timeMs: typeof openedMs) {
  const figures: Record<string, number | undefined> = {};
  for (const [name, [path, text]] of Object.entries(screens)) {
    const times = [];
    for (let round = 0; round < rounds; round++) times.push(await timeMs(page, path, text));
    figures[name] = times.sort((one, other) => one - other)[rounds >> 1];
  }
  return figures;
}

/** All that the browser has fetched for the page, with the API's answers and the headers. */
const fetchedBytes = (page: Page) =>
  page.evaluate(() =>
    performance
      .getEntries()
      .reduce(
        (sum, entry) => sum + (entry instanceof PerformanceResourceTiming ? entry.transferSize : 0),
        0,
      ),
  );

const browser = await launch();
try {
  const page = await browser.newPage(WIDE);
  await page.request.post(`${link.origin}/api/v1/links/redeem`, {
    data: { code: link.hash.slice(1) },
  });
  await page.goto(link.origin);
  await settled(page);
  const first_load_kb = (await fetchedBytes(page)) / 1000;
  const from_another_screen_ms = await medians(page, reachedMs);
  const as_a_new_page_ms = await medians(page, openedMs);
  console.log(JSON.stringify({ first_load_kb, from_another_screen_ms, as_a_new_page_ms }));
} finally {
  await browser.close();
}
