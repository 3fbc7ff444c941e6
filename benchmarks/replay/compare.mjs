// The same flows through CueCast and Playwright.
import { FLOWS, THREE_STEPS } from './flows.mjs';
import { median, replayed, restOf } from './measure.mjs';
import { race, sideBySide } from './peer.mjs';

/** @import { Flow } from './flows.mjs' */
/** @import { CueCast } from './measure.mjs' */

const ROUNDS = 5;
const SHORT_ROUNDS = 21;

/**
 * @param {CueCast} cuecast
 * @param {Flow} flow
 * @param {number} rounds
 */
function raceReplay(cuecast, flow, rounds) {
  return race(flow, rounds, async (url) => {
    const caseId = await cuecast.record(url, flow.actions);
    return () => replayed(cuecast, caseId);
  });
}

/** @param {CueCast} cuecast */
export async function flows(cuecast) {
  const ratios = [];
  for (const [name, flow] of Object.entries(FLOWS)) {
    const { ours, theirs } = await raceReplay(cuecast, flow, ROUNDS);
    console.log(`${name}: ${sideBySide(ours.span, theirs.span)}`);
    ratios.push(ours.span / theirs.span);
  }
  console.log(`geometric mean: ${(ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length)).toFixed(2)}`);
}

/** @param {CueCast} cuecast */
export async function start(cuecast) {
  const { ours, theirs } = await raceReplay(cuecast, THREE_STEPS, SHORT_ROUNDS);
  console.log(`a whole run of three steps: ${sideBySide(ours.whole, theirs.whole)}`);
  const rest = await restOf(cuecast);
  /** @type {{items: {created_at: string, started_at: string}[]}} */
  const { items: runs } = await rest('GET', `/projects/${cuecast.setup.project_id}/runs`);
  console.log(`from submission to claim: ${median(runs.map((run) => Number(new Date(run.started_at)) - Number(new Date(run.created_at))))} ms`);
}
