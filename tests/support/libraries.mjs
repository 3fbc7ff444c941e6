// Pages built with real component libraries.

const scripts = (...files) => files.map((file) => `<script src="/npm/${file}"></script>`).join('');

export function antDesign(major, app) {
  const libraries = scripts('react/umd/react.production.min.js', 'react-dom/umd/react-dom.production.min.js',
    'moment/min/moment.min.js', 'dayjs/dayjs.min.js', `antd${major}/dist/antd.min.js`);
  const style = major === 4 ? '<link rel=stylesheet href="/npm/antd4/dist/antd.min.css">' : '';
  return `${style}${libraries}<main style="padding: 40px"></main><script>
    const { Button, Cascader, DatePicker, Form, Modal, Select, Table, Tree } = antd, h = React.createElement;
    ReactDOM.createRoot(document.querySelector('main')).render(h(${app}))</script>`;
}

export const elementPlus = (version, template, state) => `<link rel=stylesheet href="/npm/element-plus-${version}/dist/index.css">
  ${scripts('vue/dist/vue.global.prod.js', `element-plus-${version}/dist/index.full.min.js`)}<main style="padding: 40px">${template}</main>
  <script>Vue.createApp({ data: () => (${state}), methods: { saw } }).use(ElementPlus).mount('main')</script>`;
