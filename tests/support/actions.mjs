// Targets and actions for `record_actions`. The last argument of each adds fields, such as {within} or {dialog}.

export const role = (role, name, more) => ({ role, name, ...more });
export const button = (name, more) => role('button', name, more);
export const link = (name, more) => role('link', name, more);
export const row = (has_text, more) => ({ role: 'row', has_text, ...more });
export const label = (label, more) => ({ label, ...more });
export const text = (text, more) => ({ text, ...more });
export const placeholder = (placeholder, more) => ({ placeholder, ...more });
export const testId = (test_id, more) => ({ test_id, ...more });
export const css = (css, more) => ({ css, ...more });
export const ref = (ref) => ({ ref });
export const within = (outer, target) => ({ ...target, within: outer });

const on = (action) => (target, more) => ({ action, target, ...more });
const onWithValue = (action) => (target, value, more) => ({ action, target, value, ...more });

export const click = on('click');
export const doubleClick = on('double_click');
export const rightClick = on('right_click');
export const hover = on('hover');
export const check = on('check');
export const uncheck = on('uncheck');
export const fill = onWithValue('fill');
export const select = onWithValue('select');
export const capture = onWithValue('capture');
export const navigate = (value, more) => ({ action: 'navigate', value, ...more });
export const drag = (target, to, more) => ({ action: 'drag', target, to, ...more });
export const upload = (target, files, more) => ({ action: 'upload', target, files, ...more });

// These also work on the page as a whole, so their target comes after their value.
export const press = (value, target, more) => ({ action: 'press', target, value, ...more });
export const scroll = (top, target, more) => ({ action: 'scroll', target, value: String(top), ...more });
export const assertText = (value, target, more) => ({ action: 'assert_text', target, value, ...more });

/** `assertThat(label('Name'), 'value', 'Tea')`. For the page, the target is undefined. */
export const assertThat = (target, check, value) => ({ action: 'assert', target, check, value });
