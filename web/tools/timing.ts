/** For bench/console. Its arguments: LOGIN_LINK ROUNDS '{"NAME": ["PATH", "TEXT"]}' */
import type { Page } from 'playwright-core';
import { launch, settled, WIDE } from '../tests/browser';

const link = new URL(process.argv[2] ?? '');
const rounds = Number(process.argv[3]);
const screens = JSON.parse(process.argv[4] ?? '{}') as Record<string, [string, string]>;

/** From the start of the navigation until the text has been drawn and nothing is loading. */
async function usableMs(page: Page, path: string, text: string): Promise<number> {
  await page.goto(link.origin + path, { waitUntil: 'commit' });
  const time = await page.waitForFunction((wanted) => {
    const main = document.querySelector('main');
    if (!main?.textContent?.includes(wanted) || main.querySelector('[aria-busy=true]')) return null;
    return new Promise<number>((resolve) => setTimeout(() => resolve(performance.now())));
  }, text);
  return Number(await time.jsonValue());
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
  const usable_ms: Record<string, number | undefined> = {};
  for (const [name, [path, text]] of Object.entries(screens)) {
    const times = [];
    for (let round = 0; round < rounds; round++) times.push(await usableMs(page, path, text));
    usable_ms[name] = times.sort((one, other) => one - other)[rounds >> 1];
  }
  console.log(JSON.stringify({ first_load_kb, usable_ms }));
} finally {
  await browser.close();
}
