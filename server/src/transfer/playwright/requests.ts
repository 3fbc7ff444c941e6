/** Sends a request with the page's cookies. Gives the reply's text, or where a redirect that was expected leads. */
async function send(page: Page, address: string, options: { method: string; headers?: Record<string, string>; data?: Buffer; status?: number; timeout?: number; sign?: (url: URL) => Promise<Record<string, string>> }) {
  const { status, sign, ...request } = options;
  const url = new URL(address, baseURL);
  const headers = { origin: url.origin, referer: `${url.origin}/`, ...(await sign?.(url)) };
  for (const [name, value] of Object.entries(request.headers ?? {})) Object.assign(headers, { [name.toLowerCase()]: value });
  const isRedirect = status !== undefined && status >= 300 && status < 400;
  const reply = await page.request.fetch(url.href, { ...request, headers, maxRedirects: isRedirect ? 0 : 10 });
  if (status === undefined) await expect(reply).toBeOK();
  else expect(reply.status()).toBe(status);
  return isRedirect ? new URL(reply.headers().location ?? '', url).href : reply.text();
}

/** Gives a function for the bearer and CSRF headers with which the page would sign a request. */
function signer(page: Page) {
  const seen: Record<string, Record<string, string>> = {};
  page.context().on('request', (request) => {
    const headers = Object.entries(request.headers()).filter(([name]) => /auth(?!or\b)|token|[cx]srf|session|jwt|secret|api-?key|tenant|client-?id/.test(name));
    Object.assign((seen[new URL(request.url()).origin] ??= {}), Object.fromEntries(headers));
  });
  const fields = { 'meta[name=csrf-token], [name=_csrf], [name=_token], [name=authenticity_token]': 'x-csrf-token', '[name=csrfmiddlewaretoken]': 'x-csrftoken' };
  const cookies: Record<string, string> = { csrftoken: 'x-csrftoken', 'XSRF-TOKEN': 'x-xsrf-token', csrfToken: 'x-csrf-token', csrf_access_token: 'x-csrf-token', _xsrf: 'x-xsrftoken' };
  return async (url: URL) => {
    const headers: Record<string, string> = {};
    for (const [css, header] of new URL(page.url()).origin === url.origin ? Object.entries(fields) : []) {
      const [token] = await page.locator(css).evaluateAll((all) => all.map((each) => each.getAttribute('content') ?? each.getAttribute('value')));
      if (token) headers[header] = token;
    }
    const [htmx] = await page.locator('html[hx-headers], body[hx-headers]').evaluateAll((all) => all.map((each) => each.getAttribute('hx-headers')));
    const listed = new URL(page.url()).origin === url.origin ? (htmx ?? '').matchAll(/"([^"]*(?:token|[cx]srf|authoriz)[^"]*)"\s*:\s*"([^"]+)"/gi) : [];
    for (const [, name, value] of listed) headers[name.toLowerCase()] = value;
    Object.assign(headers, seen[url.origin]);
    for (const { name, value } of await page.context().cookies(url.href)) if (Object.hasOwn(cookies, name)) headers[cookies[name]] = decodeURIComponent(value);
    return headers;
  };
}

/** The values that a JSONPath picks. Each segment is a name, an index or a filter. An id that no float holds stays whole. */
function valuesAt(json: string, ...segments: (string | ((item: any) => boolean))[]) {
  const whole = json.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g, (token) => (/^\d{16,}$/.test(token) ? `"${token}"` : token));
  let values: any[] = [JSON.parse(whole)];
  for (const segment of segments) {
    const objects = values.filter((value) => value instanceof Object);
    values = objects.flatMap((value) => (typeof segment !== 'string' ? Object.values(value).filter(segment) : Object.hasOwn(value, segment) ? [value[segment]] : []));
  }
  return values;
}

function groupsIn(text: string, pattern: RegExp) {
  return Array.from(text.matchAll(new RegExp(pattern, `${pattern.flags}g`)), (match) => match[1]);
}

/** The one value among `values`, as text. With nothing `expected`, it must not be empty. */
function onlyValue(values: unknown[], expected?: string) {
  const texts = [...new Set(values.map((value) => (typeof value === 'string' ? value : JSON.stringify(value))))];
  expect(texts).toHaveLength(1);
  if (expected === undefined) expect(['', 'null']).not.toContain(texts[0]);
  else expect(texts[0]).toBe(typeof values[0] === 'number' ? String(parseFloat(expected)) : expected);
  return texts[0];
}

function pathSegment(text: string) {
  expect(['', '.', '..']).not.toContain(text);
  return encodeURIComponent(text);
}

function inJsonString(text: string) {
  return JSON.stringify(text).slice(1, -1);
}

/** A number, `true`, `false` and `null` stay bare, and anything else becomes a string. */
function jsonValue(text: string) {
  return /^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?)$/.test(text) ? text : JSON.stringify(text);
}

function inXml(text: string) {
  return text.replace(/[&<>"']/g, (each) => `&#${each.charCodeAt(0)};`);
}

/** The replies to the page's requests from now on. */
function listen(page: Page) {
  const responses: Response[] = [];
  page.context().on('response', (response) => responses.push(response));
  return responses;
}

/** `url` is a part of the request's, in which `*` stands for a segment. */
function wasSent(responses: Response[], wanted: { url: string; method?: string; status?: number }) {
  const url = new RegExp(wanted.url.split('*').map(escapeRegExp).join('[^/?#]*') + (/\d$/.test(wanted.url) ? '(?!\\d)' : ''));
  const decoded = (text: string) => text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
  return responses.some((each) =>
    [each.url(), decoded(each.url())].some((text) => url.test(text)) &&
    (wanted.method ?? each.request().method()) === each.request().method() &&
    (wanted.status === undefined ? each.status() < 400 : each.status() === wanted.status));
}
