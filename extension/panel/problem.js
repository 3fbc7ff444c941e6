// Why the engine refused a command, or what holds the recording up.
import { control, onUse, say, showIf, write } from './page.js';
import { command } from './port.js';

/**
 * @param {View} view
 * @param {Status} status
 */
export function drawProblem(view, { state }) {
  const { problem, phase, projects } = view;
  const chosen = view.phase === 'recording' ? view.project : control('start-project').value;
  const project = projects.find(({ id }) => id === chosen) ?? projects[0];
  // With nothing recorded yet, the notice about the connection has said it all.
  const isSaidAlready = phase === 'idle' && state !== 'idle';
  write({ 'problem-text': problem ? explain(problem) : '', 'allow-origin': say('panel-allow-origin', { project: project?.name }) });
  showIf({
    problem: problem && !isSaidAlready,
    'allow-origin': problem?.may_allow,
    'save-anyway': problem?.code === 'no_assertion',
  });
}

/** @param {Problem} problem */
function explain({ code, origin, may_allow, in_frame, limit, variable, step, message }) {
  if (code === 'origin_not_allowed') {
    const advice = may_allow ? '' : say('panel-ask-an-admin');
    return say(in_frame ? 'panel-frame-not-allowed' : 'panel-page-not-allowed', { origin, advice });
  }
  if (code === 'replay_failed' && step) return say('panel-replay-failed-at', { step, message });
  return say(`panel-problem-${code}`, { limit, variable, step, message });
}

onUse({ 'allow-origin': () => command('allow_origin') });
