// Keeps what a recording has on disk: its screenshots and files, and the copy of its draft that outlasts the browser.
//
// Each screenshot and file is encrypted with a key of its own, which is in the session's storage. Only the keys of
// those that the copy names are written beside it, so no other can be read once the browser has closed.

const BLOB_CACHE = 'blobs';
/** Not in chrome.storage.local, whose log keeps earlier values: a value may be marked secret after it was written. */
const RECOVERY_FILE = 'draft.json';
const NONCE_BYTES = 12;

/** @typedef {Record<string, number[]>} Keys By the name of what each encrypts. */

/** @type {Promise<Keys> | undefined} */
let blobKeys;
/** What the file was last given. */
let recoveryText = '';

/** @returns {Promise<{draft: string, keys: Keys} | undefined>} */
async function readRecovery() {
  try {
    const file = await (await navigator.storage.getDirectory()).getFileHandle(RECOVERY_FILE);
    return JSON.parse(await (await file.getFile()).text());
  } catch {
    return undefined;
  }
}

/** The old text is replaced whole, on closing. @param {string} text */
async function writeRecovery(text) {
  const file = await (await navigator.storage.getDirectory()).getFileHandle(RECOVERY_FILE, { create: true });
  const stream = await file.createWritable();
  await stream.write(text);
  await stream.close();
  recoveryText = text;
}

async function removeRecovery() {
  recoveryText = '';
  await (await navigator.storage.getDirectory()).removeEntry(RECOVERY_FILE).catch(() => {});
}

async function loadBlobKeys() {
  /** @type {{blob_keys?: Keys}} */
  const { blob_keys = (await readRecovery())?.keys ?? {} } = await chrome.storage.session.get('blob_keys');
  await chrome.storage.session.set({ blob_keys });
  return blob_keys;
}

const allKeys = () => (blobKeys ??= loadBlobKeys());

/** @param {number[]} bytes */
const cryptoKey = (bytes) => crypto.subtle.importKey('raw', new Uint8Array(bytes), 'AES-GCM', false, ['encrypt', 'decrypt']);

/**
 * A cache takes only http and https addresses as names. Nothing is ever fetched from them.
 * @param {string} name
 */
const blobUrl = (name) => `https://blobs.invalid/${name}`;

const draftStore = {
  /**
   * @param {string} name
   * @param {Uint8Array<ArrayBuffer>} bytes
   */
  async put(name, bytes) {
    const [keys, iv] = [await allKeys(), crypto.getRandomValues(new Uint8Array(NONCE_BYTES))];
    keys[name] ??= [...crypto.getRandomValues(new Uint8Array(16))];
    await chrome.storage.session.set({ blob_keys: keys });
    const sealed = await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, await cryptoKey(keys[name]), bytes);
    await (await caches.open(BLOB_CACHE)).put(blobUrl(name), new Response(new Blob([iv, sealed])));
  },

  /** @param {string} name */
  async get(name) {
    const key = (await allKeys())[name];
    const kept = await (await caches.match(blobUrl(name), { cacheName: BLOB_CACHE }))?.arrayBuffer();
    if (!key || !kept) return undefined;
    const cipher = { name: 'AES-GCM', iv: kept.slice(0, NONCE_BYTES) };
    return new Uint8Array(await crypto.subtle.decrypt(cipher, await cryptoKey(key), kept.slice(NONCE_BYTES)));
  },

  /**
   * @param {string} draft
   * @param {string[]} names
   */
  async preserve(draft, names) {
    const keys = await allKeys();
    const text = JSON.stringify({ draft, keys: Object.fromEntries(names.map((name) => [name, keys[name]])) });
    // An older copy must not stay, since it may spell out what has just become a secret.
    if (text !== recoveryText) await writeRecovery(text).catch(removeRecovery);
  },

  recover: async () => (await readRecovery())?.draft,

  async clear() {
    blobKeys = undefined;
    await removeRecovery();
    await Promise.all([caches.delete(BLOB_CACHE), chrome.storage.session.remove('blob_keys')]);
  },
};

Object.assign(globalThis, { draftStore });
