// A saved case, and the replay that verifies it.
import { control, onUse, part, say, showIf, write } from './page.js';
import { command } from './port.js';

const UNDER_WAY = ['queued', 'running'];

/** Changing this setting restarts the extension, and the panel with it. */
const mayUseIncognito = await chrome.extension.isAllowedIncognitoAccess();

/** @param {Saved} saved */
export function drawSaved({ name, url, signed_in, verification }) {
  const status = verification?.status ?? '';
  const [isUnderWay, hasPassed] = [UNDER_WAY.includes(status), status === 'passed'];
  write({
    'saved-title': say('panel-saved-title', { name }),
    'verify-advice': say(signed_in ? 'panel-verify-advice-signed-in' : 'panel-verify-advice'),
    verify: say(signed_in ? 'panel-verify-signed-in' : 'panel-verify'),
    'verification-status': status && say(`panel-run-${status}`),
    'verification-reason': (!hasPassed && verification?.reason) || '',
  });
  showIf({
    verification,
    'verify-advice': !verification,
    'incognito-help': signed_in && !mayUseIncognito && !hasPassed,
    'verify-incognito': signed_in && mayUseIncognito && !hasPassed,
    verify: !hasPassed,
  });
  part('verification').className = `callout ${isUnderWay ? '' : hasPassed ? 'good' : 'bad'}`;
  part('verify').classList.toggle('primary', !signed_in);
  // Not `disabled`, which would move the focus to a button that a second Enter would then press.
  for (const id of ['verify', 'verify-incognito']) control(id).ariaDisabled = String(isUnderWay);
  part('case-link').setAttribute('href', url);
  part('verification-link').setAttribute('href', verification?.url ?? '');
}

/** @param {boolean} incognito */
const verify = (incognito) => part('verify').ariaDisabled === 'true' || command('verify', { incognito });

onUse({
  verify: () => verify(false),
  'verify-incognito': () => verify(true),
  'open-details': () => chrome.tabs.create({ url: `chrome://extensions/?id=${chrome.runtime.id}` }),
  done: () => command('discard'),
});
