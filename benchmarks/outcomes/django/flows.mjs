// Django's admin: every step that reaches the server loads a page, except for the autocomplete field.
import { button, check, click, css, fill, label, link, role, row, select, within } from '../../../tests/support/index.mjs';

const PRODUCTS = '/admin/shop/product/';
const tick = (/** @type {string} */ name) => check(within(row(name), role('checkbox')));

/** @type {import('../app.mjs').App} */
export const django = {
  name: 'django',
  flows: {
    'sign-in': {
      start: '/admin/',
      signsIn: true,
      actions: [
        fill(label('Username:'), 'root'),
        fill(label('Password:'), 'orchid-lantern-42'),
        click(button('Log in')),
        click(link('Products')),
        click(button('Log out')),
      ],
    },
    // The first name is taken, so the form comes back with an error.
    create: {
      start: PRODUCTS,
      actions: [
        click(link('Add product')),
        fill(label('Name:'), 'Oolong'),
        click(css('.field-category .select2-selection')),
        click(within(css('.select2-results'), role('option', 'Tea'))),
        click(button('Save')),
        fill(label('Name:'), 'Jasmine tea'),
        click(button('Save')),
      ],
    },
    edit: {
      start: PRODUCTS,
      actions: [
        click(link('Oolong')),
        fill(label('Stock:'), '3'),
        click(button('Save and continue editing')),
        check(label('Published')),
        click(button('Save')),
      ],
    },
    search: {
      start: PRODUCTS,
      actions: [fill(role('textbox', 'Search'), 'tea'), click(button('Search')), click(link('Tableware')), click(link('Teapot'))],
    },
    delete: {
      start: PRODUCTS,
      actions: [click(link('Mug')), click(link('Delete')), click(button('Yes, I’m sure'))],
    },
    bulk: {
      start: PRODUCTS,
      actions: [tick('Espresso'), tick('Mocha'), select(css('select[name=action]'), 'Publish selected products'), click(button('Go'))],
    },
  },
};
