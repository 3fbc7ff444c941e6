// The cases, and twenty changes such as a team makes in a week. Some break a case, and some do not.
import { assertText, button, click, fill, link, role } from '../../../tests/support/actions.mjs';

const type = (name, value) => fill(role('textbox', name), value);
const save = click(button('Save'));

/** Each has the route at which it starts, and its actions. */
export const CASES = {
  Dashboard: ['/', assertText('Hot Contacts'), assertText('Enrique Schaden')],
  'Filter contacts': ['/contacts', click(button('musician')), assertText('Stacy Bauch')],
  'New contact': ['/contacts/create', type('First name', 'Mei'), type('Last name', 'Lin'), save, assertText('Mei Lin')],
  'Add a note': ['/contacts/1/show', type('Add a note', 'Call back'), click(button('Add this note')), assertText('You added a note')],
  'Add a task': ['/contacts/1/show', click(button('Add task')), type('Description', 'Send a quote'), save, assertText('Task added')],
  'Filter companies': ['/companies', click(button('Consumer Staples')), assertText('Anderson LLC')],
  'New company': ['/companies/create', type('Name', 'Teahouse'), type('Website', 'tea.test'), save, assertText('Company Info')],
  'Archive a deal': ['/deals/1/show', click(button('Archive')), assertText('Deal archived'), assertText('Proposal Sent')],
  'New user': [
    '/sales',
    click(link('New user')),
    type('First name', 'Wei'),
    type('Last name', 'Chen'),
    type('Email', 'wei@example.test'),
    save,
    assertText('User created'),
  ],
  'Edit my profile': ['/settings', click(button('Edit')), type('First name', 'Janet'), save, assertText('Change password')],
};

/** A file under `src`, and then each text with what replaces it. */
export const CHANGES = [
  // Handlers
  ['tasks/AddTask.tsx', "notify('Task added')", "notify('Task created')"],
  ['deals/DealShow.tsx', "redirect('list', 'deals');", "redirect('/');"],
  ['companies/CompanyCreate.tsx', '`https://${values.website}`', '`https://${values.website.trim()}`'],
  ['notes/NoteCreate.tsx', '[foreignKeyMapping[reference]]: record.id', '[reference]: record.id'],
  ['settings/SettingsPage.tsx', '            setEditMode(false);\n', ''],
  // Labels
  ['sales/SalesList.tsx', 'label="New user"', 'label="Invite a colleague"'],
  ['layout/Header.tsx', "label={'Deals'}", "label={'Pipeline'}"],
  ['root/defaultConfiguration.ts', "'Proposal Sent'", "'Quote Sent'"],
  ['root/i18nProvider.tsx', 'Check your emails for a Reset Password message.', 'We have sent you a link to reset it.'],
  ['dashboard/HotContacts.tsx', 'Hot Contacts', 'Top Leads'],
  // Shared components
  ['contacts/Avatar.tsx', "            {record.last_name?.charAt(0).toUpperCase()}\n", ''],
  ['misc/RelativeDate.tsx', '{ formatRelative }', '{ formatDistance }', 'formatRelative(', 'formatDistance('],
  ['companies/CompanyAvatar.tsx', 'record.name.charAt(0)', 'record.name.charAt(0).toUpperCase()'],
  // Imports
  ['contacts/ContactInputs.tsx', '    required,\n', '    minLength,\n    required,\n', '{required()}', '{[required(), minLength(4)]}'],
  ['companies/CompanyCard.tsx', 'Typography, Box }', 'Typography, Box, Tooltip }', '<DealIcon color="disabled" />', '<Tooltip title="Open deals"><DealIcon color="disabled" /></Tooltip>'],
  // The data provider
  ['providers/fakerest/dataProvider.ts', "dataProvider.create('sales', {", "dataProvider.create('users', {"],
  ['providers/fakerest/dataProvider.ts', 'newData.company_name = company.name;', 'newData.company_name = company.name.trim();'],
  ['providers/fakerest/internal/transformFilter.ts', "key.endsWith('@cs')", "key.endsWith('@contains')"],
  // Styles
  ['deals/DealColumn.tsx', "'#eaeaee'", "'#f0f0f4'"],
  ['root/CRM.tsx', "'#2F68AC'", "'#1F5C99'"],
];
