/**
 * Takes screenshots, wide and on a phone, light and dark.
 * Usage: web/run web/tools/shots.ts FOLDER [--empty] [--role ROLE] [--only wide-light,...] PATH...
 * In a path, {STATE} stands for the id of the newest run in that state: /runs/{failed}.
 */
import { cpSync, existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { Page, Role, Run } from '../src/api/types';
import { launch, logIn, newPage, PHONE, settled, WIDE } from '../tests/browser';
import { Duly, ROOT, waitFor } from '../tests/duly';
import { makeHistory, makePresent } from './sample';

const LOOKS = {
  'wide-light': { ...WIDE, colorScheme: 'light' },
  'wide-dark': { ...WIDE, colorScheme: 'dark' },
  'phone-light': { ...PHONE, colorScheme: 'light' },
  'phone-dark': { ...PHONE, colorScheme: 'dark' },
} as const;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { empty: { type: 'boolean' }, role: { type: 'string' }, only: { type: 'string' } },
});
const [folder = 'shots', ...paths] = positionals;
const duly = new Duly(resolve(folder, 'shop'));

/** The history takes a while to make, so it is kept in the folder until the tables change. */
function prepareStore() {
  const kept = resolve(folder, `history-${statSync(join(ROOT, 'src/store/schema.c')).size}`);
  rmSync(duly.folder, { recursive: true, force: true });
  mkdirSync(duly.folder, { recursive: true });
  if (values.empty) return;
  if (existsSync(kept)) return cpSync(kept, duly.folder, { recursive: true });
  makeHistory(duly);
  cpSync(duly.folder, kept, { recursive: true });
}

async function withRunId(path: string): Promise<string> {
  const [placeholder, state] = /\{(\w+)\}/.exec(path) ?? [];
  if (!placeholder) return path;
  const run = await waitFor(
    async () => (await duly.api<Page<Run>>('GET', `/runs?status=${state}&limit=1`)).items[0],
  );
  return path.replace(placeholder, String(run.id));
}

prepareStore();
const browser = await launch();
try {
  await duly.serve('--node', 'shop-1');
  if (!values.empty) await makePresent(duly);
  for (const [look, options] of Object.entries(LOOKS)) {
    if (values.only && !values.only.includes(look)) continue;
    const page = await newPage(browser, duly, options, console.error);
    await logIn(page, duly, (values.role ?? 'admin') as Role);
    for (const path of paths) {
      await page.setViewportSize(options.viewport);
      await page.goto(await withRunId(path));
      await settled(page);
      // As high as the page, so that what is fixed to the window's edges stands at the picture's.
      const height = await page.evaluate(() => document.documentElement.scrollHeight);
      await page.setViewportSize({ ...options.viewport, height });
      const picture = join(folder, `${path.match(/\w+/g)?.join('-') ?? 'overview'}.${look}.png`);
      await page.screenshot({ path: picture });
      console.log(picture);
    }
    await page.close();
  }
} finally {
  await Promise.all([browser.close(), duly.stop()]);
}
