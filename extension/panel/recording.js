// A recording under way: pausing it, and saving it or throwing it away.
import { control, hasChanged, offer, onUse, part, say, showIf, write } from './page.js';
import { command } from './port.js';
import { drawSecrets, supplySecrets } from './secrets.js';
import { drawSteps } from './steps.js';

const confirmation = /** @type {HTMLDialogElement} */ (part('confirm-discard'));

/** @type {Recording | null} */
let recording = null;
/** @type {View['projects']} */
let projects = [];

/**
 * @param {Recording | null} shown
 * @param {View['projects']} choices
 */
export function drawRecording(shown, choices) {
  [recording, projects] = [shown, choices];
  drawSteps(recording?.steps ?? []);
  drawSecrets(recording);
  drawNaming();
  if (!recording) return confirmation.close();
  write({
    pause: say(recording.paused ? 'panel-resume' : 'panel-pause'),
    'start-url': recording.start_url,
    'save-case': say(recording.saving ? 'panel-saving' : recording.editing ? 'panel-save-revision' : 'panel-save-case'),
  });
  part('pause').classList.toggle('primary', recording.paused);
  showIf({ naming: !recording.editing });
  control('naming').disabled = Boolean(recording.editing);
  control('save-case').disabled = recording.saving;
}

/** The form starts as the recording suggests, and from then on holds what the user puts in it. */
function drawNaming() {
  offer('project', projects);
  showIf({ 'project-field': projects.length > 1 });
  if (hasChanged('suggested name', recording?.name)) control('name').value = recording?.name ?? '';
  const isNewPlace = hasChanged('suggested place', [recording?.project, recording?.group, projects.length > 0]);
  if (isNewPlace) control('project').value = recording?.project ?? '';
  drawGroups();
  if (isNewPlace) control('group').value = recording?.group ?? '';
}

function drawGroups() {
  const groups = projects.find(({ id }) => id === control('project').value)?.groups ?? [];
  offer('group', [{ id: '', name: say('panel-no-group') }, ...groups]);
  showIf({ 'group-field': groups.length > 0 });
}

/** @param {boolean} withoutAssertion */
async function save(withoutAssertion) {
  await supplySecrets();
  const project = control('project').value;
  // Where the server could not be asked for its projects, the recording's own place stands.
  const place = project ? { project, group: control('group').value || null } : { group: recording?.group };
  return command('save', { name: control('name').value, ...place, without_assertion: withoutAssertion });
}

onUse({
  pause: () => supplySecrets().then(() => command(recording?.paused ? 'resume' : 'pause')),
  save: () => save(false),
  'save-anyway': () => save(true),
  discard() {
    if (recording?.steps.every((step) => step.existing)) return command('discard');
    confirmation.returnValue = '';
    return confirmation.showModal();
  },
});
part('project').addEventListener('change', drawGroups);
confirmation.addEventListener('close', () => recording && confirmation.returnValue === 'yes' && command('discard'));
