// Describes HTML files with the extension's probe in headless Chrome, one line of JSON for each:
//   node scripts/describe.mjs FILE...
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const PROBE = ['flags.js', 'elements.js', 'describe.js']
  .map((name) => readFileSync(new URL(`../extension/probe/${name}`, import.meta.url), 'utf8'))
  .join('\n');

/** Chrome from `CUECAST_CHROME`, Chromium from PATH, or else an installed Google Chrome. */
function chrome() {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CUECAST_CHROME ?? onPath.find(existsSync);
  return executablePath ? { executablePath } : { channel: 'chrome' };
}

/** Waits until a library has mounted its popups, and their animations have ended. */
async function settle() {
  const { document, requestAnimationFrame } = globalThis;
  for (let quietFrames = 0; quietFrames < 20; quietFrames++) {
    await new Promise((resolve) => requestAnimationFrame(resolve));
    const finite = document.getAnimations().filter((each) => each.effect.getComputedTiming().endTime !== Infinity);
    if (finite.some((each) => each.playState === 'running')) quietFrames = 0;
  }
}

export async function describeFiles(files) {
  const browser = await chromium.launch(chrome());
  try {
    const page = await browser.newPage();
    const descriptions = [];
    for (const file of files) {
      await page.goto(pathToFileURL(file).href);
      await page.evaluate(settle);
      const description = JSON.parse(await page.evaluate(`(() => { ${PROBE}; return describePage(); })()`));
      // Where the file lay is no fact about the page.
      descriptions.push(JSON.stringify({ ...description, url: 'about:blank' }));
    }
    return descriptions;
  } finally {
    await browser.close();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const files = process.argv.slice(2);
  if (!files.length) {
    console.error('Usage: node scripts/describe.mjs FILE...');
    process.exit(2);
  }
  console.log((await describeFiles(files)).join('\n'));
}
