// Measures whether a case with no assertions fails when its app is broken, and only then.
//
//   node benchmarks/outcomes/run.mjs [faults | clean] [--app NAME] [--flow NAME] [--skip-reads] [--replays 200]
//
// Flows are recorded on two real admin apps, one action at a time, behind a proxy that notes which step each request
// follows. So the step at which a run should fail is known without asking CueCast. `faults` then breaks each request
// in turn, static assets aside, and `clean` replays the unbroken apps. The exit code is 1 if a target is missed.
//
// To bound the time, only the sign-in flows sign in: for the others the proxy adds the cookie of a session. Likewise,
// an opening that several flows share is broken only in the first of them.
import { parseArgs } from 'node:util';

process.env.CUECAST_BIN ??= 'target/release/cuecast';

// These read CUECAST_BIN as they load.
const { startCueCast } = await import('../../tests/support/index.mjs');
const { recordCases } = await import('./cases.mjs');
const { replayUnbroken } = await import('./clean.mjs');
const { breakRequests } = await import('./faults.mjs');
const { install } = await import('./install.mjs');
const APPS = { ...(await import('./django/flows.mjs')), ...(await import('./amis/flows.mjs')) };

/**
 * All of `names`, unless some were asked for.
 * @param {string[]} names
 * @param {string[]} asked
 */
function choose(names, asked = []) {
  const unknown = asked.find((name) => !names.includes(name));
  if (unknown !== undefined) throw new Error(`"${unknown}" is not one of: ${names.join(', ')}`);
  return asked.length > 0 ? asked : names;
}

function readOptions() {
  const names = { type: 'string', multiple: true };
  const options = { app: names, flow: names, 'skip-reads': { type: 'boolean' }, replays: { type: 'string', default: '200' } };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (!/^[1-9]\d*$/.test(values.replays)) throw new Error('--replays takes a whole number above 0');
    const apps = choose(Object.keys(APPS), values.app).map((name) => ({ app: APPS[name], flows: choose(Object.keys(APPS[name].flows), values.flow) }));
    return { parts: choose(['faults', 'clean'], positionals), apps, skipReads: values['skip-reads'], replays: Number(values.replays) };
  } catch (error) {
    console.error(error.message);
    return process.exit(2);
  }
}

const { parts, apps, skipReads, replays } = readOptions();
// The apps, the server and the runner are stopped by listeners for 'exit', which a signal alone does not call.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));
install();
const cuecast = await startCueCast();
const met = [];
try {
  const cases = [];
  for (const { app, flows } of apps) cases.push(...(await recordCases(cuecast, app, flows)));
  if (parts.includes('faults')) met.push(await breakRequests(cases, skipReads));
  if (parts.includes('clean')) met.push(await replayUnbroken(cases, replays));
} finally {
  await cuecast.close();
}
console.log(`${met.every(Boolean) ? 'The targets are met' : 'A target is missed'}, after ${(process.uptime() / 60).toFixed(1)} minutes.`);
process.exit(met.every(Boolean) ? 0 : 1);
