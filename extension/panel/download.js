// The offer of a check on a file that the user has just downloaded.
import { control, hasChanged, onUse, part, showIf } from './page.js';
import { command } from './port.js';

/** @param {Recording | null} recording */
export function drawDownload(recording) {
  const offer = recording?.download;
  showIf({ downloaded: offer });
  if (!hasChanged('download', offer) || !offer) return;
  /** @type {HTMLFormElement} */ (part('downloaded')).reset();
  control('download-name').value = offer.name;
}

/** @param {string} id */
const size = (id) => (control(id).value ? control(id).valueAsNumber : null);

onUse({
  downloaded: () => command('check_download', {
    name: control('download-name').value,
    text: control('download-text').value,
    min_bytes: size('download-least'),
    max_bytes: size('download-most'),
  }),
  'dismiss-download': () => command('dismiss_download'),
});
