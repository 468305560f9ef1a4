import { assert, checkAccessibility, MARKUP, PHONE, test, untilExists } from './harness';

test('the timeline shows collisions and peak hours, and leads to a past run', async ({
  duly,
  open,
}) => {
  const evening = { schedule: '0 18 * * *', command: 'true', locks: [MARKUP] };
  duly.apply(
    { feed: evening, stock: evening, report: { command: 'exit 1' } },
    { calendars: { peak: ['17:00-22:00'] } },
  );
  const failed = await duly.run('report', 'failed');
  const page = await open('/timeline?from=2090-01-01', { role: 'viewer' });
  await page.getByText(`feed and stock both need the lock ${MARKUP}`).waitFor();
  await page.getByRole('group', { name: 'feed. Collides: 1 run' }).press('ArrowRight');
  assert.match(await page.locator('.track-tip').innerText(), /Peak hours[^]*18:00:00/);
  await checkAccessibility(page);

  await page.getByRole('button', { name: 'Now' }).click();
  await page.getByRole('searchbox').fill('rep');
  await page.getByRole('group', { name: 'feed' }).waitFor({ state: 'detached' });
  assert.equal(new URL(page.url()).search, '?search=rep');
  const track = page.getByRole('group', { name: 'report. Failed: 1 run' });
  const bar = await track.locator('.look-bad').boundingBox();
  assert.ok(bar);
  await page.mouse.move(bar.x, bar.y + bar.height / 2);
  await page.locator('.track-tip', { hasText: 'Failed' }).waitFor();
  await page.mouse.click(bar.x, bar.y + bar.height / 2);
  await page.waitForURL(`/runs/${failed.id}`);
});

test('the queue shows on a phone who holds a lock and who waits', async ({ duly, open }) => {
  const job = { command: untilExists('go'), locks: ['products'] };
  duly.apply({ holder: job, waiter: job });
  await duly.run('holder', 'running');
  await duly.run('waiter', 'queued');
  const page = await open('/queue', { role: 'operator', ...PHONE });
  const lock = page.getByRole('table', { name: 'Locks' });
  assert.match(await lock.innerText(), /products[^]*holder[^]*waiter/);
  await checkAccessibility(page);

  await page.getByRole('button', { name: /Cancel run \d+ of holder/ }).click();
  await page.getByRole('button', { name: 'Cancel the run' }).click();
  await lock.locator('[data-title="Held by"]', { hasText: 'waiter' }).waitFor();
  duly.write('go');
  await page.getByText('Nothing is running or waiting').waitFor();

  await page.goto('/nodes');
  await page.getByText(/Service with \d+ slots/).waitFor();
  await checkAccessibility(page);
});
