// Replays the cases on the unbroken apps, where any run that does not pass is a false alarm.
import { spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';

/** @typedef {import('./cases.mjs').Case} Case */

// It ends by itself if the benchmark is killed.
const BUSY_LOOP = `while (process.ppid === ${process.pid});`;

/**
 * @template T
 * @param {() => Promise<T>} work
 */
function withBusyCores(work) {
  const loops = Array.from({ length: availableParallelism() }, () => spawn(process.execPath, ['-e', BUSY_LOOP], { stdio: 'ignore' }));
  return work().finally(() => loops.forEach((loop) => loop.kill()));
}

/**
 * Takes the cases in turn.
 * @param {Case[]} cases
 * @param {number} count
 * @param {string} load
 */
async function replayRound(cases, count, load) {
  const replays = [];
  while (replays.length < count) {
    const { name, replay } = cases[replays.length % cases.length];
    const start = performance.now();
    const { status, summary, warnings } = await replay();
    const line = `${name}, cores ${load}, ${((performance.now() - start) / 1000).toFixed(1)} s: ${summary}`;
    console.log(`[${replays.push({ name, status, warnings, line })}/${count}] ${line}`);
  }
  return replays;
}

/**
 * Returns whether there was no false alarm.
 * @param {Case[]} cases
 * @param {number} count
 */
export async function replayUnbroken(cases, count) {
  const busy = Math.floor(count / 2);
  const replays = [...(await replayRound(cases, count - busy, 'idle')), ...(await withBusyCores(() => replayRound(cases, busy, 'busy')))];

  const warnings = replays.flatMap(({ name, warnings }) => warnings.map((warning) => `${name}: ${JSON.stringify(warning)}`));
  console.log(`\nWarnings: ${warnings.length}, in ${replays.filter((replay) => replay.warnings.length > 0).length} runs`);
  for (const warning of new Set(warnings)) console.log(`  ${warnings.filter((each) => each === warning).length} × ${warning}`);

  const alarms = replays.filter(({ status }) => status !== 'passed');
  console.log(`False alarms: ${alarms.length} in ${count} replays, ${busy} of them with every core busy`);
  for (const { line } of alarms) console.log(`  ${line}`);
  return alarms.length === 0;
}
