function env(name: string) {
  const value = process.env[name];
  if (value === undefined) throw new Error(`Set the environment variable ${name}`);
  return value;
}

/** Fails the test if `work` throws, and lets it go on. Says whether all went well. */
async function softly(title: string, work: () => Promise<void>): Promise<boolean> {
  try {
    await work();
    return true;
  } catch (error) {
    expect.soft(String(error), title).toBe('');
    return false;
  }
}

function escapeRegExp(text: string) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Finds `text` only where a number that it begins or ends with does not go on, so not `88.50` in `188.50`. */
function whole(text: string) {
  const [digit, currency, words] = ['[0-9０-９]', '[$¥￥€£]', text.trim()];
  const thousands = `${digit}{3}(?!${digit})`;
  const edges = [
    [`^${currency}?${digit}`, `(?<!(?<![A-Za-z]|${digit}\\S?)[-−－]${currency}?)`],
    [`^${digit}`, `(?<!${digit}[.．]?)(?!(?<=${digit},)${thousands})`],
  ];
  const before = edges.filter(([edge]) => new RegExp(edge).test(words)).map(([, guard]) => guard).join('');
  const after = new RegExp(`${digit}$`).test(words) ? `(?![.．]?${digit}|,${thousands})` : '';
  return new RegExp(before + escapeRegExp(words).replace(/\s+/g, '\\s+') + after);
}

/** CueCast takes any of these for a test id, where `getByTestId` takes one. */
function testId(id: string) {
  const names = ['testid', 'test-id', 'test', 'cy', 'qa', 'e2e', 'automation-id'];
  return names.map((name) => `[data-${name}=${JSON.stringify(id)}]`).join(', ');
}

function dialog(page: Page, title: string | RegExp = '') {
  const dialogs = page.locator('dialog, [role$=dialog], [aria-modal=true], body :is([class*=modal], [class*=dialog], [class*=drawer])');
  const titled = dialogs.filter({ has: page.getByText(title, { exact: true }) }).or(dialogs.and(page.getByLabel(title, { exact: true })));
  return (title ? titled : dialogs).filter({ visible: true });
}

function popup(page: Page) {
  const roles = '[role=menu], [role=listbox], [role=tooltip], [role=dialog], [popover]';
  return page.locator(`${roles}, body :is([class*=dropdown], [class*=pop], [class*=menu])`).filter({ visible: true });
}

/** A popup that is still closing may show the same option as the one that is opening, and a click would not wait for it to go. */
function popupsAtRest(page: Page) {
  return page.evaluate(async () => {
    for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame);
    const brief = document.getAnimations().filter((each) => each.playState === 'running' && Number(each.effect?.getComputedTiming().endTime) < 2000);
    await Promise.allSettled(brief.map((each) => each.finished));
  });
}

/** A select widget shows its choice on top of its input, so it is pressed on the frame around both. */
function selectBox(input: Locator) {
  return input.locator('xpath=(self::* | ancestor::*[position() <= 2][contains(@class, "select")][count(.//input) = 1])[1]');
}

/** The `target` in the smallest block that also shows each of `texts`. */
function beside(page: Page, texts: (string | RegExp)[], target: Locator) {
  let blocks = page.locator('*', { has: target });
  for (const text of texts) blocks = blocks.filter({ has: page.getByText(text, { exact: true }).filter({ visible: true }) });
  return blocks.filter({ hasNot: blocks }).locator(target);
}

/** The value that has `caption` as its label, as its first words, or in front of it. */
function captioned(page: Page, caption: string, tag: string) {
  const led = page.locator(tag, { hasText: new RegExp(`^\\s*${escapeRegExp(caption)}\\s*[:：]\\s*\\S`) });
  const next = `xpath=ancestor-or-self::*[following-sibling::*][1]/following-sibling::*[1]/descendant-or-self::${tag}[1]`;
  const labelled = page.getByLabel(caption, { exact: true });
  return labelled.or(led.filter({ hasNot: led })).or(page.getByText(caption, { exact: true }).locator(next)).filter({ visible: true });
}

/** An imported step does not say what sort of field it fills. A select takes the value of an option. */
async function change(field: Locator, value: string, options = {}) {
  const type = await field.evaluate((element: HTMLInputElement) => element.type ?? '', undefined, options);
  if (type.startsWith('select')) return void (await field.selectOption({ value }, options));
  if (/date|time|month|week|color|range/.test(type) || /[\n\t]/.test(value)) return field.fill(value, options);
  await field.clear(options);
  await field.pressSequentially(value, options);
}

/** A select's chosen labels, a field's value, or else the element's text. */
function shown(target: Locator) {
  return target.evaluate((element: HTMLElement) => {
    if (element instanceof HTMLSelectElement) return Array.from(element.selectedOptions, (option) => option.label).join(', ');
    return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element.value : element.innerText;
  });
}

/** A query or a fragment counts only where `address` has one. */
function at(address: string) {
  const wanted = new URL(address, baseURL);
  const place = (url: URL) => url.origin + url.pathname.replace(/\/+$/, '');
  return (url: URL) =>
    place(url) === place(wanted) &&
    (!wanted.search || String(url.searchParams) === String(wanted.searchParams)) &&
    (!wanted.hash || [url.hash, url.hash.split('?')[0]].includes(wanted.hash));
}

/** Waits for a request that the recording saw. The page may no longer make it, which is no failure. */
async function answered(page: Page, method: string, path: RegExp) {
  const isIt = (response: Response) => response.request().method() === method && path.test(new URL(response.url()).pathname);
  await page.waitForResponse(isIt).catch(() => {});
}

/** The files that the test's tabs download, oldest first. */
function watchDownloads(page: Page) {
  const downloads: Download[] = [];
  const watch = (tab: Page) => tab.on('download', (download) => downloads.push(download));
  watch(page);
  page.context().on('page', watch);
  return downloads;
}

/** Checks the newest download. In `name`, `*` stands for any text. */
async function expectDownload(downloads: Download[], { name = '*', minBytes = 0, maxBytes = Infinity, text = '', timeout = 10_000 }) {
  await expect(async () => {
    expect(downloads.length, 'the number of downloads').toBeGreaterThan(0);
    const download = downloads[downloads.length - 1];
    expect(download.suggestedFilename()).toMatch(new RegExp(`^${name.split('*').map(escapeRegExp).join('.*')}$`));
    const file = await (await import('node:fs/promises')).readFile(await download.path());
    expect(file.length).toBeGreaterThanOrEqual(minBytes);
    expect(file.length).toBeLessThanOrEqual(maxBytes);
    if (text) expect(await fileText(file)).toMatch(whole(text));
  }).toPass({ timeout });
}

/** The text as it is, and then with spaces between its cells. */
async function fileText(file: Buffer) {
  const marked = { fffe: 'utf-16le', feff: 'utf-16be' }[file.toString('hex', 0, 2)];
  const encoding = marked ?? ((await import('node:buffer')).isUtf8(file) ? 'utf-8' : 'gb18030');
  const text = file.toString('hex', 0, 4) === '504b0304' ? await workbookText(file) : new TextDecoder(encoding).decode(file);
  return `${text}\n${text.replace(/"((?:[^"]|"")*)"|[,;]/g, (_, quoted) => quoted?.replaceAll('""', '"') ?? ' ')}`;
}

/** The stored values of an XLSX file's cells, as CSV. */
async function workbookText(file: Buffer) {
  const [{ inflateRawSync }, parts] = [await import('node:zlib'), new Map<string, string>()];
  let entry = file.readUInt32LE(file.lastIndexOf('PK\x05\x06') + 16);
  while (file.toString('latin1', entry, entry + 4) === 'PK\x01\x02') {
    const [method, nameLength, extra, comment] = [10, 28, 30, 32].map((at) => file.readUInt16LE(entry + at));
    const header = file.readUInt32LE(entry + 42);
    const start = header + 30 + file.readUInt16LE(header + 26) + file.readUInt16LE(header + 28);
    const stored = file.subarray(start, start + file.readUInt32LE(entry + 20));
    parts.set(file.toString('utf8', entry + 46, entry + 46 + nameLength), String(method ? inflateRawSync(stored) : stored));
    entry += 46 + nameLength + extra + comment;
  }
  const all = (xml: string, tag: string) => xml.match(new RegExp(`<${tag}(?: [^>]*)?(?:/>|(?<!/)>.*?</${tag}>)`, 'gs')) ?? [];
  const named: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
  const plain = (xml: string) =>
    all(xml, '[tv]').join('').replace(/<.*?>/g, '').replace(/&#?(\w+);/g, (_, code) => named[code] ?? String.fromCodePoint(Number(`0${code}`)));
  const shared = all(parts.get('xl/sharedStrings.xml') ?? '', 'si').map(plain);
  const value = (cell: string) => (/^[^>]* t="s"/.test(cell) ? shared[Number(plain(cell))] : plain(cell));
  const quoted = (text: string) => (/[,;"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const rows = [...parts].flatMap(([name, xml]) => (name.startsWith('xl/worksheets/') ? all(xml, 'row') : []));
  return rows.map((row) => all(row, 'c').map(value).map(quoted).join(',')).join('\n');
}

/** Whether an optional step has its element. */
async function appears(target: Locator) {
  await target.page().waitForLoadState();
  return target.first().waitFor({ timeout: 2000 }).then(() => true, () => false);
}

/** Clicks `button` in the dialog or floating box that says `text`, and in no other. */
async function dismissWhenShown(page: Page, text: string, button: Locator) {
  let clicksLeft = 20;
  const isInIt = (element: HTMLElement, wanted: string) => {
    const around = [];
    for (let each = element.parentElement; each; each = each.parentElement) around.push(each);
    const overlay = around.find((each) => each.matches('dialog, [role$=dialog]') || getComputedStyle(each).position === 'fixed')
      ?? around.findLast((each) => getComputedStyle(each).position === 'absolute');
    const plain = (words: string) => words.replace(/\s+/g, '').toLowerCase();
    return plain(overlay?.innerText ?? '').includes(plain(wanted));
  };
  await page.addLocatorHandler(page.getByText(text).filter({ visible: true }).first(), async () => {
    const inside = [];
    for (const each of await button.all()) if (await each.evaluate(isInIt, text)) inside.push(each);
    if (inside.length !== 1 || clicksLeft-- <= 0) return;
    const clicked = (await inside[0].elementHandle())!;
    await clicked.click();
    await clicked.waitForElementState('hidden').catch(() => {});
  }, { noWaitAfter: true });
}

/** The next confirm or prompt. Alerts before it are accepted. */
function question(page: Page) {
  return page.waitForEvent('dialog', async (each) => each.type() !== 'alert' || each.accept().then(() => false));
}

/** The first group of `pattern`, or else all that it matches. */
async function capture(read: () => Promise<string>, pattern = /.+/) {
  let value = '';
  await expect.poll(async () => {
    const match = (await read()).replace(/\s+/g, ' ').trim().match(pattern);
    return (value = match?.[1] ?? match?.[0] ?? '');
  }).not.toBe('');
  return value;
}

/** Today in `timeZone`, as a UTC midnight. */
function dayIn(timeZone?: string) {
  const [month, day, year] = new Date().toLocaleDateString('en-US', { timeZone }).split('/').map(Number);
  return new Date(Date.UTC(year, month - 1, day));
}

/** The months are added first, and a day that the month lacks becomes its last. */
function dateText(today: Date, months: number, days: number, format: string) {
  const [year, month] = [today.getUTCFullYear(), today.getUTCMonth() + months];
  const last = new Date(Date.UTC(year, month + 1, 0)).getUTCDate();
  const date = new Date(Date.UTC(year, month, Math.min(today.getUTCDate(), last) + days));
  const part = (options: Intl.DateTimeFormatOptions) => date.toLocaleDateString('en-US', { ...options, timeZone: 'UTC' });
  const tokens: Record<string, string> = {
    YYYY: part({ year: 'numeric' }), YY: part({ year: '2-digit' }), DD: part({ day: '2-digit' }), D: part({ day: 'numeric' }),
    MMMM: part({ month: 'long' }), MMM: part({ month: 'short' }), MM: part({ month: '2-digit' }), M: part({ month: 'numeric' }),
    dddd: part({ weekday: 'long' }), ddd: part({ weekday: 'short' }), W: '日一二三四五六'[date.getUTCDay()],
  };
  return format.replace(/\[(.*?)\]|([a-zA-Z])\2*/g, (token, literal) => literal ?? tokens[token] ?? tokens[token.toUpperCase()]);
}

/** Turns the open calendar to the month of `date`, which is like 2027-01-07, and clicks that day. */
async function pickDay(page: Page, date: string) {
  const look = ([year, month, day]: number[]) => {
    const shown = (root: Element) => [...root.querySelectorAll<HTMLElement>('*')].filter((each) => each.checkVisibility({ visibilityProperty: true }));
    const numbers = shown(document.body).filter((each) => !each.childElementCount && /^\d\d?日?$/.test(each.innerText?.trim()));
    const numberAt = (index: number) => parseInt(numbers[index]?.innerText);
    const firsts = [...numbers.keys()].filter((first) => [...Array(28).keys()].every((more) => numberAt(first + more) === more + 1));
    const calendars = firsts.flatMap((first) => {
      for (let box = numbers[first].parentElement; box; box = box.parentElement) {
        const caption = box.contains(numbers[first + 27]) ? box.innerText : '';
        const named = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ').findIndex((name) => new RegExp(`\\b${name}`, 'i').test(caption));
        const [shownYear, shownMonth] = [Number(caption.match(/(19|20|21)\d\d/)?.[0]), Number(caption.match(/(\d\d?)\s*月/)?.[1] ?? named + 1)];
        if (shownYear && shownMonth) return [{ box, first, away: (year - shownYear) * 12 + month - shownMonth }];
      }
      return [];
    }).sort((one, other) => Math.abs(one.away) - Math.abs(other.away));
    if (calendars.length === 0 || calendars[1]?.away === 0) return undefined;
    const [{ box, first, away }] = calendars;
    const words = (each: Element) => `${each.getAttribute('aria-label')} ${each.getAttribute('title')} ${each.getAttribute('class')}`;
    const way = away < 0 ? /prev|上个?月/i : /next|下个?月/i;
    const turns = (each: Element) => way.test(words(each)) && !/year|super|年/i.test(words(each)) && !each.closest('td') && !each.querySelector('button');
    const element = away === 0 ? numbers[first + day - 1] : shown(box).find(turns);
    return element && { element, away };
  };
  for (let before = Infinity; before > 0; ) {
    await expect.poll(async () => Math.abs((await page.evaluate(look, date.split('-').map(Number)))?.away ?? Infinity)).toBeLessThan(before);
    const found = await page.evaluateHandle(look, date.split('-').map(Number));
    before = Math.abs(await found.evaluate((it) => it!.away));
    await (await found.getProperty('element')).asElement()!.click();
  }
}

/** `seed` is a Base32 key or an otpauth:// URI. The last seconds of a period are waited out. */
async function oneTimeCode(seed: string) {
  const given = /^\s*otpauth:/i.test(seed) ? new URL(seed).searchParams : new URLSearchParams({ secret: seed });
  const [period, digits] = [Number(given.get('period') ?? 30) * 1000, Number(given.get('digits') ?? 6)];
  const letters = [...given.get('secret')!.toUpperCase().replace(/[\s=-]/g, '')];
  const bits = letters.map((each) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(each).toString(2).padStart(5, '0')).join('');
  const bytes = Uint8Array.from(bits.match(/.{8}/g) ?? [], (byte) => parseInt(byte, 2));
  const hash = `SHA-${(given.get('algorithm') ?? 'SHA1').replace(/\D/g, '')}`;
  const key = await crypto.subtle.importKey('raw', bytes, { name: 'HMAC', hash }, false, ['sign']);
  while (period - (Date.now() % period) < 5000) await new Promise((resolve) => setTimeout(resolve, 250));
  const counter = new DataView(new ArrayBuffer(8));
  counter.setUint32(4, Math.floor(Date.now() / period));
  const mac = new DataView(await crypto.subtle.sign('HMAC', key, counter));
  return String((mac.getUint32(mac.getUint8(mac.byteLength - 1) & 15) & 0x7fffffff) % 10 ** digits).padStart(digits, '0');
}
