import { assert, checkAccessibility, MARKUP, PHONE, test, untilExists, waitFor } from './harness';
import type { Job } from '../src/api/types';

test('the overview shows what needs a person, live, and pauses scheduling', async ({
  duly,
  open,
}) => {
  const page = await open('/');
  await page.getByRole('link', { name: 'Create a job' }).waitFor();
  duly.apply({
    asks: { command: `echo 'confirm=${MARKUP}' >> "$DULY_REPORT"` },
    fails: { command: 'test -e mended', schedule: 'once at 2099-01-01 09:00' },
    slow: { command: `echo progress=3/8 >> "$DULY_REPORT"; ${untilExists('go')}` },
  });
  await duly.run('asks', 'needs_confirmation');
  await duly.run('fails', 'failed');
  await duly.run('slow', 'running');
  const needs = page.getByRole('region', { name: 'Needs you' });
  await needs.getByText(MARKUP).waitFor();
  await page.getByRole('region', { name: 'Right now' }).getByText('3 of 8').waitFor();
  await checkAccessibility(page);

  duly.write('mended');
  await needs.getByRole('button', { name: 'Run again: fails' }).click();
  await needs.getByRole('link', { name: 'fails' }).waitFor({ state: 'detached' });

  await page.getByRole('button', { name: 'Pause scheduling' }).click();
  await page.getByLabel('How long').selectOption('until');
  await page.getByLabel('Until', { exact: true }).fill('2001-01-01');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').getByText('is in the past').waitFor();
  await page.getByLabel('How long').selectOption('1h');
  await page.getByRole('dialog').getByRole('button', { name: 'Pause' }).click();
  await page.getByText('Scheduling is paused').waitFor();
  await page.getByRole('button', { name: 'Resume scheduling' }).click();
  await page.getByText('Scheduling is alive').waitFor();
});

test('jobs are filtered in the URL, switched, and paused together', async ({ duly, open }) => {
  const job = { command: 'true', schedule: 'every day at 02:30' };
  duly.apply({
    backup: { ...job, description: MARKUP },
    feed: { ...job, tags: ['shop'] },
    stock: { ...job, tags: ['shop'] },
  });
  const names = (is: (job: Job) => boolean) =>
    (JSON.parse(duly.cli('list', '--json')) as Job[]).filter(is).map(({ name }) => name);
  const page = await open('/jobs', { role: 'operator' });
  const backup = page.getByRole('row', { name: 'backup' });
  await backup.getByText(MARKUP).waitFor();
  assert.equal(await page.getByRole('link', { name: /New job|Settings/ }).count(), 0);
  await backup.getByRole('button', { name: 'Run now' }).click();
  await backup.getByRole('img', { name: 'Last runs: 1 succeeded' }).waitFor();
  await backup.getByRole('switch').click();
  await backup.getByText('Off', { exact: true }).waitFor();
  assert.deepEqual(
    names((each) => !each.enabled),
    ['backup'],
  );

  await page.getByLabel('Select backup').check();
  await page.getByLabel('Tag').selectOption('shop');
  await backup.waitFor({ state: 'detached' });
  await page.getByLabel('Select all on this page').check();
  await checkAccessibility(page);
  await page.getByRole('button', { name: 'Pause' }).click();
  await page
    .getByRole('dialog', { name: 'Pause 2 jobs' })
    .getByRole('button', { name: 'Pause' })
    .click();
  await page.getByText('Paused 2 jobs.').waitFor();
  assert.deepEqual(
    names((each) => each.paused),
    ['feed', 'stock'],
  );

  await page.keyboard.type('/sto');
  await page.waitForURL('/jobs?tag=shop&search=sto');
  await page.reload();
  await page.getByRole('link', { name: 'stock' }).waitFor();
  assert.equal(await page.getByRole('row').count(), 2);

  await page.goto('/jobs?state=off');
  await backup.getByRole('img', { name: 'Last runs' }).click({ position: { x: 155, y: 9 } });
  await page.waitForURL('/runs/1');
});

test('a viewer on a phone chooses the zone, keeps the place, and is told of stale data', async ({
  duly,
  open,
}) => {
  const job = { command: 'true', schedule: 'once at 2099-01-05 09:00', timezone: 'Asia/Tokyo' };
  duly.apply(Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`job-${index}`, job])));
  const page = await open('/jobs', { role: 'viewer', ...PHONE });
  const last = page.getByRole('row', { name: 'job-9' });
  await last.getByText('Mon 5 Jan 2099 09:00 Tokyo').waitFor();
  assert.equal(await page.getByRole('button', { name: 'Run now' }).count(), 0);
  await page.getByRole('button', { name: 'More' }).click();
  await page.getByRole('radio', { name: 'Mine' }).check();
  await page.keyboard.press('Escape');
  await last.getByText('Sun 4 Jan 2099 19:00').waitFor();
  await checkAccessibility(page);

  await page.evaluate(() => scrollTo(0, 600));
  await duly.run('job-9');
  await last.getByText('Succeeded').waitFor();
  assert.equal(await page.evaluate(() => scrollY), 600);

  await duly.stop();
  await page.getByText('This page is out of date').waitFor();
  assert.ok(await last.isVisible());
  await duly.serve();
  await waitFor(() => page.getByText('This page is out of date').isHidden());
});
