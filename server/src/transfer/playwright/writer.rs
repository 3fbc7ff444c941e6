//! One test file as it is being written.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::{Section, Settings, Step, Template, Viewport};

use super::js;
use super::sections::CLEANUP_HOOK;
use crate::cases::{Case, Script};

/// Functions that a test gets if it uses them, with a blank line between each two.
const HELPERS: &str = concat!(include_str!("helpers.ts"), "\n", include_str!("requests.ts"));
/// Playwright's own limit for a test, which is enough for this many ordinary steps.
const USUAL_LIMIT_MS: u64 = 30_000;
const USUAL_STEPS: usize = 20;
const MS_FOR_A_FURTHER_STEP: u64 = 1500;

/// Why a step cannot be written.
pub type Gap = String;

pub struct Writer<'a> {
    base_url: &'a str,
    pub variables: &'a BTreeMap<String, String>,
    pub time_zone: Option<String>,
    helpers: BTreeSet<&'static str>,
    /// The environment variables that the test reads.
    pub needs: Vec<String>,
    pub unsupported: Vec<String>,
    pub cautions: Vec<String>,
    extra_time_ms: u64,
    steps: usize,
    pub has_cleanup: bool,
    pub body: Body,
}

/// The inside of the test, or of the hook that signs in.
#[derive(Default)]
pub struct Body {
    /// For its environment variables: two cases may each have a secret of one name.
    pub prefix: &'static str,
    /// Its own base URL, where that is not the test's.
    pub elsewhere: Option<String>,
    /// The constant for each reference.
    pub constants: BTreeMap<String, String>,
    pub names: Vec<String>,
    pub declarations: Vec<String>,
    pub lines: Vec<String>,
    /// The tabs that the flow has opened and not closed.
    pub tabs: Vec<String>,
    /// The index of the line at which the last input begins.
    pub last_input: usize,
    /// The codes by which the app's replies said at recording that they had succeeded.
    pub success_codes: BTreeSet<String>,
    /// What a reader should check about the step in hand.
    pub doubts: Vec<String>,
}

pub fn is_helper(name: &str) -> bool {
    HELPERS.contains(&format!("function {name}("))
}

impl<'a> Writer<'a> {
    pub fn new(base_url: &'a str, variables: &'a BTreeMap<String, String>) -> Self {
        Self {
            base_url,
            variables,
            time_zone: None,
            helpers: BTreeSet::new(),
            needs: Vec::new(),
            unsupported: Vec::new(),
            cautions: Vec::new(),
            extra_time_ms: 0,
            steps: 0,
            has_cleanup: false,
            body: Body::default(),
        }
    }

    pub fn helper(&mut self, name: &'static str) -> &'static str {
        self.helpers.insert(name);
        name
    }

    /// The current tab.
    pub fn page(&self) -> String {
        self.body.tabs.last().map_or("page", String::as_str).to_owned()
    }

    pub fn line(&mut self, line: String) {
        self.body.lines.push(line);
    }

    pub fn address(&mut self, address: &Template) -> String {
        self.text(&self.under_base(address))
    }

    /// A path lies under the base URL, where Playwright would put it under the origin.
    pub fn under_base(&self, address: &Template) -> Template {
        let root = self.body.elsewhere.as_deref().unwrap_or(if self.has_base_path() { "." } else { "" });
        match address.source().strip_prefix('/') {
            Some(path) => Template::new(format!("{root}/{}", path.trim_start_matches('/'))),
            None => address.clone(),
        }
    }

    fn has_base_path(&self) -> bool {
        self.base_url.matches('/').count() > 2
    }

    /// The lines that open `script`, take its steps and then `more`. `title` is what a note calls one of its steps.
    pub fn flow(&mut self, title: &str, body: Body, script: &Script, more: &[Step]) -> Vec<String> {
        self.body = Body { success_codes: super::requests::success_codes(script), ..body };
        let start = self.address(&Template::new(&script.start_url));
        self.line(format!("await page.goto({start});"));
        let (own, cleanup) = script.steps.split_at(Section::cleanup_start(&script.steps));
        let title_of = |index: usize, step: &Step| format!("{title} {} ({})", step.label(index), step.action);
        for (index, step) in own.iter().chain(more).enumerate() {
            self.account_for(step, &title_of(index, step));
        }
        // A case that signs in for the test is not cleaned up.
        if Section::has_cleanup(cleanup) && more.is_empty() {
            self.clean_up((own.len()..).zip(cleanup).map(|(index, step)| (step, title_of(index, step))));
        }
        let Body { mut declarations, lines, .. } = std::mem::take(&mut self.body);
        declarations.extend((!declarations.is_empty()).then(String::new));
        [declarations, lines].concat()
    }

    /// Each step leaves its code, or a comment that says why not.
    pub fn account_for(&mut self, step: &Step, title: &str) {
        if step.disabled {
            return self.line(js::comment(&format!("{title} is switched off.")));
        }
        self.steps += 1;
        self.extra_time_ms += u64::from(step.timeout_ms.unwrap_or(0));
        let start = self.body.lines.len();
        if let Err(gap) = self.step(step).and_then(|()| self.wrap_if_optional(step, start)) {
            let note = format!("{title}: {gap}.");
            self.line(js::comment(&format!("TODO {note}")));
            self.unsupported.push(note);
        } else if step.soft {
            self.soften(start, title);
        }
        for doubt in std::mem::take(&mut self.body.doubts) {
            self.body.lines.insert(start, js::comment(&format!("Check: {doubt}.")));
            self.cautions.push(format!("{title}: {doubt}."));
        }
    }

    pub fn file(
        &mut self,
        case: &Case,
        settings: &Settings,
        login: Option<Vec<String>>,
        test: Vec<String>,
    ) -> String {
        let rows = self.rows(&case.row_table.0);
        let helpers = self.used_helpers();
        let types = ["Download", "Locator", "Page", "Response"]
            .into_iter()
            .filter(|name| helpers.contains(&format!(": {name}")));
        let types: String = types.map(|name| format!(", type {name}")).collect();
        let mut parts = vec![
            format!("import {{ test, expect{types} }} from '@playwright/test';"),
            self.configuration(settings),
        ];
        if !self.unsupported.is_empty() {
            let refusal = "throw new Error('Write the steps that are marked TODO, then remove this hook.');";
            parts.push(format!("test.beforeAll(() => {{\n  {refusal}\n}});"));
        }
        parts.extend(login.map(|lines| block("test.beforeEach", "'Sign in'", &lines)));
        parts.extend(self.has_cleanup.then(|| CLEANUP_HOOK.to_owned()));
        parts.push(match rows {
            Some(rows) => format!("{rows}\n\n{}", super::rows::test_of_each(&case.name, test)),
            None => block("test", &js::string(&case.name), &test),
        });
        parts.extend((!helpers.is_empty()).then_some(helpers));
        parts.join("\n\n") + "\n"
    }

    fn configuration(&self, settings: &Settings) -> String {
        let base_url =
            js::string(&format!("{}{}", self.base_url, if self.has_base_path() { "/" } else { "" }));
        let (Viewport { width, height }, wait) = (settings.viewport, settings.step_timeout_ms);
        let further_steps = self.steps.saturating_sub(USUAL_STEPS) as u64;
        let limit = match self.extra_time_ms + further_steps * MS_FOR_A_FURTHER_STEP {
            0 => String::new(),
            more => format!("\ntest.describe.configure({{ timeout: {} }});", USUAL_LIMIT_MS + more),
        };
        format!(
            "const baseURL = process.env.BASE_URL ?? {base_url};\n\
             test.use({{ baseURL, viewport: {{ width: {width}, height: {height} }}, actionTimeout: {wait} }});{limit}"
        )
    }

    fn used_helpers(&mut self) -> String {
        if self.helpers.contains("captioned") || self.helpers.contains("whole") {
            self.helper("escapeRegExp");
        }
        let is_used =
            |source: &&str| self.helpers.iter().any(|name| source.contains(&format!("function {name}(")));
        HELPERS.trim_end().split("\n\n").filter(is_used).collect::<Vec<_>>().join("\n\n")
    }
}

/// `title` is an expression.
pub fn block(function: &str, title: &str, lines: &[String]) -> String {
    let indented = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("  {line}\n") };
    let inside: String = lines.iter().flat_map(|each| each.split('\n')).map(indented).collect();
    format!("{function}({title}, async ({{ page }}) => {{\n{inside}}});")
}
