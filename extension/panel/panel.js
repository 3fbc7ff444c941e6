// The side panel: draws what the worker says, and passes on what the user does.
import { drawCalling } from './calling.js';
import { drawConnection } from './connection.js';
import { drawDownload } from './download.js';
import { hasChanged, part, say, showIf, translatePage } from './page.js';
import { drawPicking } from './picking.js';
import { command, connect } from './port.js';
import { drawProblem } from './problem.js';
import { drawRecording } from './recording.js';
import { drawSaved } from './saved.js';
import { drawStart } from './start.js';

/** What may take the focus when the control that had it goes. None of these starts a replay on a second Enter. */
const NEXT_FOCUS = ['address', 'sign-in', 'check', 'variable', 'cancel-picking', 'pause', 'saved-title', 'record'];

/** @type {Status} */
let status;
/** @type {View} */
let view;

function draw() {
  const recording = view.phase === 'recording' ? view : null;
  const canStart = status.state === 'idle' && status.standing?.owner && view.phase === 'idle';
  showIf({ start: canStart, preparing: view.phase === 'preparing', recording, saved: view.phase === 'saved' });
  drawConnection(status, recording ? modeOf(recording) : view.phase === 'preparing' ? 'preparing' : null);
  drawProblem(view, status);
  drawStart(view);
  // What is typed into the form must outlast a flow that runs in the middle of the recording.
  if (view.phase !== 'preparing') drawRecording(recording, view.projects);
  drawPicking(recording);
  drawDownload(recording);
  drawCalling(recording, view.projects);
  if (view.phase === 'saved') drawSaved(view);
  const detail = recording ? say('panel-step-count', { count: recording.steps.length })
    : view.phase === 'saved' && say('panel-saved-title', { name: view.name });
  document.title = [part('state').textContent, detail].filter(Boolean).join(' · ');
  keepFocus();
}

/** @param {Recording} recording */
const modeOf = ({ picking, paused }) => (picking ? 'picking' : paused ? 'paused' : 'recording');

function keepFocus() {
  const focused = document.activeElement;
  if (focused !== document.body && focused?.checkVisibility() && !focused.matches(':disabled')) return;
  NEXT_FOCUS.map(part).find((next) => next.checkVisibility() && !next.matches(':disabled'))?.focus();
}

translatePage();
connect((news) => {
  status = news.status ?? status;
  view = news.view ?? view;
  if (!status || !view) return;
  draw();
  // Another user or organisation has other projects. A worker that has only restarted knows of neither for a moment.
  const who = [status.server, status.standing?.organisation, status.standing?.owner];
  if (status.state !== 'connecting' && hasChanged('who', who) && status.standing?.owner) command('refresh');
});
addEventListener('focus', () => status?.standing?.owner && view?.phase === 'idle' && !view.problem && command('refresh'));
