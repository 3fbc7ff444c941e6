// fastapi-amis-admin: a single-page app whose API answers {"status": 0, "msg": …}, with status 200 for many errors too.
import { button, check, click, css, fill, role, row, text, within } from '../../../tests/support/index.mjs';

const PRODUCTS = '/admin/#/admin/ProductAdmin';
// amis ties no label to its field, and some of its buttons have only an icon.
const field = (/** @type {string} */ name) => css(`input[name=${name}]`);
const inDialog = (/** @type {object} */ target) => within(role('dialog'), target);
const tick = (/** @type {string} */ name) => check(within(row(name), role('checkbox')));
const confirm = click(button('确认'));

/** @type {import('../app.mjs').App} */
export const amis = {
  name: 'amis',
  postedReads: /\/list\?|[?&]_replace=1/,
  errorReply: { status: 500, msg: '内部服务器异常', data: null, code: null },
  flows: {
    // The first password is wrong, which the API says inside a 200.
    'sign-in': {
      start: '/admin/',
      signsIn: true,
      actions: [
        fill(field('username'), 'root'),
        fill(field('password'), 'orchid-lantern-41'),
        click(button('登录')),
        fill(field('password'), 'orchid-lantern-42'),
        click(button('登录')),
        click(css('a', { has_text: '商品管理' })),
      ],
    },
    // The first name is taken, which the API refuses with a 422.
    create: {
      start: PRODUCTS,
      actions: [click(text('新增')), fill(inDialog(field('name')), '铁观音'), confirm, fill(inDialog(field('name')), '茉莉花茶'), confirm],
    },
    edit: {
      start: PRODUCTS,
      actions: [click(within(row('铁观音'), css('.fa-pencil'))), fill(inDialog(field('stock')), '3'), confirm],
    },
    search: {
      start: PRODUCTS,
      actions: [click(button('筛选')), fill(field('name'), '茶'), click(button('搜索')), click(button('重置'))],
    },
    delete: {
      start: PRODUCTS,
      actions: [click(within(row('玻璃杯'), css('.fa-times'))), confirm, click(css('.fa-sync'))],
    },
    bulk: {
      start: PRODUCTS,
      actions: [tick('龙井绿茶'), tick('祁门红茶'), click(text('批量更新')), fill(inDialog(field('note')), '春季新品'), confirm],
    },
  },
};
