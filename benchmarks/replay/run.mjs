// Measures replay. `node benchmarks/replay/run.mjs [PART...]`. docs/performance.md has the method and the figures.
process.env.CUECAST_BIN ??= 'target/release/cuecast';

// These read CUECAST_BIN as they load.
const { startCueCast } = await import('../../tests/support/index.mjs');
const PARTS = { ...(await import('./compare.mjs')), ...(await import('./floor.mjs')), ...(await import('./growth.mjs')) };

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (!chosen.every((name) => Object.hasOwn(PARTS, name))) {
  console.error(`The parts are: ${Object.keys(PARTS).join(', ')}`);
  process.exit(2);
}

for (const name of chosen) {
  const cuecast = await startCueCast({ headless: false });
  await PARTS[name](cuecast).finally(() => cuecast.close());
}
