// Keeps a recording's pictures and files, which are too large for the session's storage. They are encrypted with a
// key that is only in that storage, so nothing on disk can be read once the browser has closed.

const SHELF_CACHE = 'shelf';
const NONCE_BYTES = 12;

/** @type {Promise<CryptoKey> | undefined} */
let shelfKey;

async function loadShelfKey() {
  /** @type {{shelf_key?: number[]}} */
  const { shelf_key = [...crypto.getRandomValues(new Uint8Array(32))] } = await chrome.storage.session.get('shelf_key');
  await chrome.storage.session.set({ shelf_key });
  return crypto.subtle.importKey('raw', new Uint8Array(shelf_key), 'AES-GCM', false, ['encrypt', 'decrypt']);
}

/**
 * A cache takes only http and https addresses as names. Nothing is ever fetched from them.
 * @param {string} name
 */
const shelfAddress = (name) => `https://shelf.invalid/${name}`;

const shelf = {
  /**
   * @param {string} name
   * @param {Uint8Array<ArrayBuffer>} bytes
   */
  async put(name, bytes) {
    const iv = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
    const sealed = await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, await (shelfKey ??= loadShelfKey()), bytes);
    await (await caches.open(SHELF_CACHE)).put(shelfAddress(name), new Response(new Blob([iv, sealed])));
  },

  /** @param {string} name */
  async get(name) {
    const kept = await (await caches.match(shelfAddress(name), { cacheName: SHELF_CACHE }))?.arrayBuffer();
    if (!kept) return undefined;
    const cipher = { name: 'AES-GCM', iv: kept.slice(0, NONCE_BYTES) };
    return new Uint8Array(await crypto.subtle.decrypt(cipher, await (shelfKey ??= loadShelfKey()), kept.slice(NONCE_BYTES)));
  },

  clear: () => caches.delete(SHELF_CACHE),
};

Object.assign(globalThis, { shelf });
