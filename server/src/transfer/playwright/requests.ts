/** Sends a request with the page's cookies. Gives the reply's text, or where a redirect that was expected leads. An error that the reply states must be among `expected`. */
async function send(page: Page, address: string, options: { method: string; headers?: Record<string, string>; data?: Buffer; status?: number; timeout?: number; sign?: (url: URL) => Promise<Record<string, string>>; expected?: string[]; codes?: string[]; ignoreOutcome?: boolean }) {
  const { status, sign, expected = [], codes = [], ignoreOutcome, ...request } = options;
  const url = new URL(address, baseURL);
  const headers = { origin: url.origin, referer: `${url.origin}/`, ...(await sign?.(url)) };
  for (const [name, value] of Object.entries(request.headers ?? {})) Object.assign(headers, { [name.toLowerCase()]: value });
  const isRedirect = status !== undefined && status >= 300 && status < 400;
  const reply = await page.request.fetch(url.href, { ...request, headers, maxRedirects: isRedirect ? 0 : 10 });
  if (status === undefined) await expect(reply).toBeOK();
  else expect(reply.status()).toBe(status);
  const [ledTo, text] = [new URL((isRedirect && reply.headers().location) || reply.url(), url), await reply.text()];
  if (!ignoreOutcome) {
    const kind = ledTo.href === url.href ? undefined : pageKind(ledTo);
    const isMeant = (request.method === 'GET' && kind === pageKind(url)) || (kind === 'sign-in' && /(log|sign)[-_]?out/i.test(url.href));
    if (kind && !isMeant) throw new Error(`${request.method} ${url.pathname} led to the ${kind} page ${ledTo.pathname}`);
    const error = reply.ok() && statedError(text, !['GET', 'HEAD', 'OPTIONS'].includes(request.method), codes);
    const isExpected = (word: string) => expected.some((value) => value.toLowerCase() === word.toLowerCase());
    if (error && ![...error, 'false'].some(isExpected)) throw new Error(`${request.method} ${url.pathname} says that it failed: ${error.join(' ')}`);
  }
  return isRedirect ? ledTo.href : text;
}

/** What a URL alone says of its page. `/orders/404` is a record. */
function pageKind(url: URL) {
  const segments = (/^#[/!]/.test(url.hash) ? url.hash.replace(/^#!?|\?.*/g, '') : url.pathname).split('/').filter(Boolean);
  const [last = '', parent = 'error'] = segments.reverse();
  if (/^\d+$/.test(last) && !/^(errors?|exception)$/.test(parent)) return undefined;
  const name = last.split('.')[0].replace(/[^a-z\d]/gi, '').toLowerCase();
  if (/^(40[0134]|50[0234]|error|notfound|forbidden|unauthorized|servererror)$/.test(name)) return 'error';
  return /^(login|signin|logon|sso)$/.test(name) ? 'sign-in' : undefined;
}

/** Whether a message tells of a failure or of a success. What stands in quotes is a record's name. */
function toneOf(message = '') {
  const text = message.toLowerCase().replaceAll('’', "'").split(/["“”「」]/).filter((_, index) => index % 2 === 0).join(' ')
    .replace(/can(not|'t) be undone|(无法|不可|不能)(撤销|恢复)|\b(0|no|without|zero) (errors?|failures?|failed)\b|(没有|无|(?<!\d)0 ?[条个项行]?)(失败|错误|异常)/g, '');
  const fails = /\b(errors?|exception|fail(s|ed|ure)?|invalid|incorrect|wrong|denied|forbidden|unauthori[sz]ed|unable|cannot|can't|couldn't|timeout|unavailable|insufficient|expired|required|unsuccessful|oops)\b|(could|can) not|timed out|not (allowed|found|(be )?saved|permitted)|already exists|out of stock|try again|失[败敗]|错误|錯誤|出错|有误|[异異]常|无[法效权]|不(能|可|足|存在|正确|合法|允许|成功)|已存在|未(成功|登录)|非法|没有权限|被拒绝|超时|过期|繁忙|必填|重试|稍后再试/.test(text);
  const succeeds = /(?<!\b(not|be)\W+)\b(ok|success(ful(ly)?)?|succeeded|saved|done|created|added|updated|deleted|removed|sent|completed)\b|(?<![不未])(成功|完成|已(保存|提交|发送|删除|添加|更新|创建))/.test(text);
  return fails === succeeds ? undefined : fails ? 'failure' : 'success';
}

/** What a reply says about itself. A record says nothing, whatever its `code` or `status`. */
function envelopeOf(reply: any, isWrite: boolean, isHeader = false): { succeeded?: boolean; code?: string; message?: string; hasPayload?: boolean } | undefined {
  const isObject = (value: any) => value instanceof Object && !Array.isArray(value);
  if (typeof reply === 'string') return isWrite && toneOf(reply) === 'failure' ? { message: reply } : undefined;
  if (Array.isArray(reply)) return reply.filter((each) => isObject(each) && ['data', 'errors', 'jsonrpc'].some((name) => name in each)).map((each) => envelopeOf(each, false)).find((each) => each?.succeeded === false);
  if (!isObject(reply)) return undefined;
  const fields = Object.entries<any>(reply).map(([name, value]) => [name.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase().split(/[^\p{L}\d]+/u).filter(Boolean).join(' '), value] as const);
  const has = (last: string) => fields.some(([name]) => new RegExp(`(^| )(${last})$`).test(name));
  const isEmpty = (value: any): boolean => value === null || value === false || (typeof value === 'string' ? !value.trim() : isObject(value) ? Object.values(value).every(isEmpty) : value.length === 0);
  const messageIn = (value: any): string | undefined => (typeof value === 'string' ? value : value instanceof Object ? messageIn(value.message ?? value.msg ?? value[0]) : undefined);
  const isNamed = (name: string, names: string) => new RegExp(`^(${names})$`).test(name.replaceAll(' ', '')) || (new RegExp(`^\\S+ (${names})$`).test(name) &&
    (/^(err|error|ret|return|rtn|result|res|resp|rsp|response|status|state|biz|business|api|app|sub|msg|op|http|service) /.test(name) || has(`${name.split(' ')[0]} (msg|message)`)));
  const tracing = /\b(trace|request|req|log|span|correlation|time|timestamp|ts|date|at|path|url|sign|signature|nonce|instance|version|jsonrpc|cost|elapsed|type|level|total|count|page|size|extensions|ext|extra|stack|exception)\b/;
  const saying = /\b(msg|messages?|errmsg|retmsg|desc|description|info|tips?|reason|detail|text)$/;
  let succeeded: boolean | undefined, code: string | undefined, state: string | undefined, message: string | undefined, hasPayload = false, own = 0;
  for (const [name, value] of fields) {
    const word = !(value instanceof Object) && value !== null && /^[!-~]{1,40}$/.test(String(value)) ? String(value).replace(/^[a-z]+$/i, (all) => all.toLowerCase()) : undefined;
    const listsError = typeof value === 'string' ? !/^(\s*|[+-]?\d+|ok|none|success)$/i.test(value) : value instanceof Object && !isEmpty(value) && codeKind(value.code) !== 'success';
    if (typeof value === 'boolean' && /^((is|has) (.* )?)?(succ(ess|eed|eeded|essful)?|ok)$/.test(name)) succeeded = value && succeeded !== false;
    else if (typeof value === 'boolean' && /^((is|has) (.* )?)?(err|errors?|fail|failed)$/.test(name)) succeeded = !value && succeeded !== false;
    else if (listsError && /^((is|has) (.* )?)?(err|errors?)$/.test(name)) [succeeded, message] = [false, message ?? messageIn(value)];
    else if (typeof value === 'string' && value.trim() && saying.test(name)) message = value;
    else if (word && isNamed(name, '(err|ret|error|result|status)?code|errno|ret|rc|err|error')) code = code && codeKind(code) !== 'success' ? code : word;
    else if (word && isNamed(name, 'status|state|stat|result|flag')) state = word;
    else if (!isEmpty(value) && !tracing.test(name)) [hasPayload, own] = [true, own + Number(!saying.test(name) && !/\b(data|results?|rows|list|items|records|content|body|payload|obj|object|value)$/.test(name))];
  }
  const hasMessage = message !== undefined || has('msg|message');
  if (state && (/^(true|false)$/.test(state) ? hasMessage || has('data') : /[a-z]/i.test(state) ? codeKind(state) && (isWrite || hasMessage || has('data') || fields.length === 1) : hasMessage)) code ??= state;
  const isRecord = !('jsonrpc' in reply) && fields.some(([name, value]) => /\b(id|uuid|name|no|sku)$/.test(name) && !isEmpty(value) && !tracing.test(name) && !/^err(or)? no$/.test(name));
  const saysFailure = toneOf(message) === 'failure';
  const isPlainFailure = (succeeded === false && message !== undefined && (isWrite || (!isRecord && own <= 2))) || (saysFailure && /^-?\d+$/.test(code ?? '') && codeKind(code) === 'failure');
  const hasVerdict = succeeded !== undefined || code !== undefined || (saysFailure && (!hasPayload || (isWrite && own === 0)));
  if (isPlainFailure || (hasVerdict && !isRecord && own <= 1)) return { succeeded, code, message, hasPayload };
  for (const [name, value] of isHeader || isRecord ? [] : fields) {
    const header = isObject(value) && /\b(meta|head|header|status|result|response|resp|error|notice|d)$/.test(name) && envelopeOf(value, isWrite, true);
    if (header) return { ...header, hasPayload: header.hasPayload || fields.some(([other, each]) => other !== name && !isEmpty(each)) };
  }
  return undefined;
}

function codeKind(code: unknown) {
  if (/^(true|ok|success(ful)?|succeed(ed)?|[12]0000?|0+|0*2\d\d)$/i.test(String(code))) return 'success';
  return /\b(error|err|fail|failed|failure)\b|^(-\d+|0*[45]\d\d)$/i.test(String(code).replace(/_|(?<=[a-z])(?=[A-Z])/g, ' ')) ? 'failure' : undefined;
}

/** The code and the message by which the body of a success says that it is none. `codes` meant success at recording. */
function statedError(text: string, isWrite: boolean, codes: string[]) {
  let reply: unknown;
  try {
    reply = JSON.parse(text);
  } catch {
    reply = text.includes('<') || text.length > 300 ? null : text.trim();
  }
  const envelope = envelopeOf(reply, isWrite);
  if (!envelope) return undefined;
  const { succeeded, code, message, hasPayload } = envelope;
  const [tone, usual] = [toneOf(message), codes.find((each) => each === code) ?? codes[0]];
  const hasFailed = () => {
    if (succeeded === false || (succeeded === undefined && code === undefined)) return true;
    if (succeeded && (tone !== 'failure' || codeKind(code) !== 'failure')) return false;
    if (codeKind(code) === 'failure' && usual !== code) return true;
    if (tone === 'success' || (tone === 'failure' && !hasPayload)) return tone === 'failure';
    const isUsual = usual === code || (codeKind(code) === 'success' && !(code === '0' && usual === '1'));
    return !isUsual && usual !== undefined && (message !== undefined || !hasPayload);
  };
  return hasFailed() ? [code, message].filter((word): word is string => word !== undefined) : undefined;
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
function valuesAt(json: string, ...segments: (string | number | ((item: any) => boolean))[]) {
  const whole = json.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g, (token) => (/^\d{16,}$/.test(token) ? `"${token}"` : token));
  let values: any[] = [JSON.parse(whole)];
  for (const segment of segments) {
    const objects = values.filter((value) => value instanceof Object);
    if (typeof segment === 'function') values = objects.flatMap((value) => Object.values(value).filter(segment));
    else values = objects.filter((value) => Array.isArray(value) === (typeof segment === 'number') && Object.hasOwn(value, segment)).map((value) => value[segment]);
  }
  return values;
}

/** What text outside quotes stands for in a JSONPath. */
function bareValue(text: string) {
  return /^\d{16,}$/.test(text) ? text : JSON.parse(jsonValue(text));
}

function groupsIn(text: string, pattern: RegExp) {
  return Array.from(text.matchAll(new RegExp(pattern, `${pattern.flags}g`)), (match) => match[1]).filter((group) => group !== undefined);
}

/** The one value among `values`, as text. With nothing `expected`, it must not be empty. */
function onlyValue(values: unknown[], expected?: string) {
  expect([...new Set(values.map((value) => JSON.stringify(value)))]).toHaveLength(1);
  const text = typeof values[0] === 'string' ? values[0] : JSON.stringify(values[0]);
  if (expected === undefined) expect(['', null]).not.toContain(values[0]);
  else if (!/^-?\d+\.\d+$/.test(expected) || Number(expected) !== values[0]) expect(text).toBe(expected);
  return text;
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

/** Playwright gets the body of a `fetch` only once it has been read, and a page may never read it. */
async function readEveryReply(page: Page) {
  await page.context().addInitScript(() => {
    const own = fetch;
    globalThis.fetch = (...given) => own(...given).then((reply) => (reply.clone().arrayBuffer().catch(() => {}), reply));
  });
}

/** The replies to the calls and forms that the page sends from now on. */
function listen(page: Page) {
  const [responses, requests] = [[] as Response[], new Set()];
  page.context().on('request', (request) => ['document', 'fetch', 'xhr'].includes(request.resourceType()) && requests.add(request));
  page.context().on('response', (response) => requests.has(response.request()) && responses.push(response));
  return responses;
}

/** `url` is a part of the request's, in which `*` stands for a segment. A reply that says that it failed does not count. */
async function wasSent(responses: Response[], wanted: { url: string; method?: string; status?: number; codes?: string[] }) {
  const url = new RegExp(wanted.url.split('*').map(escapeRegExp).join('[^/?#]*') + (/\d$/.test(wanted.url) ? '(?!\\d)' : ''));
  const decoded = (text: string) => text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
  for (const each of responses) {
    const [address, method] = [wanted.url.startsWith('/') ? each.url().replace(/^\w+:\/\/[^/]*/, '') : each.url(), each.request().method()];
    const hasStatus = wanted.status === undefined ? each.status() < 400 : each.status() === wanted.status;
    if (!hasStatus || (wanted.method ?? method) !== method || ![address, decoded(address)].some((text) => url.test(text))) continue;
    // Chrome drops the body of a reply whose page has gone, and may never finish one that the page does not read.
    const body = Promise.race([each.text().catch(() => ''), new Promise<string>((resolve) => setTimeout(resolve, 3000, ''))]);
    if (!each.ok() || !statedError(await body, method !== 'GET', wanted.codes ?? [])) return true;
  }
  return false;
}
