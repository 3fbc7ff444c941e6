// Starting to record on the tab beside the panel.
import { control, offer, onUse, part, say, showIf, write } from './page.js';
import { command } from './port.js';

const currentTab = async () => (await chrome.tabs.query({ active: true, currentWindow: true }))[0];

/** @param {View} view */
export function drawStart({ projects }) {
  offer('start-project', [{ id: '', name: say('panel-project-by-url') }, ...projects]);
  showIf({ 'start-project-field': projects.length > 1 });
}

async function nameTab() {
  // Chrome gives the URL only of an http or https page.
  write({ tab: (await currentTab())?.url ?? say('panel-open-a-page') });
}

chrome.tabs.onActivated.addListener(nameTab);
chrome.tabs.onUpdated.addListener(nameTab);
nameTab();

// The offer to allow an origin was for the project that was chosen then.
part('start-project').addEventListener('change', () => command('discard'));

onUse({
  start: async () => command('start', { tab: (await currentTab()).id, project: control('start-project').value || null }),
  'cancel-preparing': () => command('discard'),
});
