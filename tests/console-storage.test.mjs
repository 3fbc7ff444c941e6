// Settings > Storage, over the screenshots of real runs.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { assertAccessible, follow, startBrowser } from './support/console.mjs';
import { assertPassed, assertText, button, click, serveApp, startCueCast } from './support/index.mjs';

const { open } = await startBrowser();
const cuecast = await startCueCast({ headless: true });
after(() => cuecast.close());

test('runs of a still page share their screenshots, and an admin sees the space and chooses the days', async (context) => {
  const app = await serveApp({ '/': '<h1>Welcome</h1><button>Order</button>' });
  context.after(() => app.close());
  const caseId = await cuecast.record(app.url(), [assertText('Welcome'), click(button('Order'))]);
  for (let run = 0; run < 3; run++) assertPassed(await cuecast.replay(caseId));
  const files = readdirSync(join(cuecast.data, 'pictures'), { recursive: true }).filter((name) => name.endsWith('.jpg'));

  const page = await open(context, cuecast);
  await follow(page.getByRole('link', { name: 'Settings', exact: true }));
  await follow(page.getByRole('link', { name: 'Storage', exact: true }));
  const row = await page.getByRole('listitem').filter({ hasText: 'Screenshots' }).innerText();
  const [screenshots, stored] = row.match(/(\d+), stored as (\d+) files?\s+[1-9]\d* KB/).slice(1).map(Number);
  assert.equal(stored, files.length);
  assert.ok(stored < screenshots, row);
  const days = page.getByLabel('Days to keep the screenshots of passing runs');
  assert.equal(await days.inputValue(), '14');
  const stale = await page.context().newPage();
  await stale.goto(page.url());
  for (const [typed, isInvalid] of [['0', 'true'], ['30', null], ['', null]]) {
    await days.fill(typed);
    await follow(page.getByRole('button', { name: 'Save', exact: true }));
    assert.deepEqual([await days.inputValue(), await days.getAttribute('aria-invalid')], [typed, isInvalid]);
  }
  await assertAccessible(page);

  // It still shows 14 days, and must not bring those back.
  await follow(stale.getByRole('button', { name: 'Save', exact: true }));
  assert.equal(await stale.getByLabel('Days to keep the screenshots of passing runs').inputValue(), '');
});
