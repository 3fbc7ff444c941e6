//! Every text in a step, and what sort it is. Secrets are removed, and references found, through this alone.
//!
//! No pattern here has `..` or a wildcard arm, so a new field does not compile until someone has said what it holds.

use super::{DialogAnswer, Step, StepContext};
use crate::template::Reference;
use crate::{Action, Check, ExpectedValue, HttpRequest, Target, Template};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextKind {
    /// A template that the step types, into a field or a prompt.
    Typed,
    /// A template for a URL that the step opens or expects.
    Url,
    /// Any other template that the step chooses, expects or shows.
    Template,
    /// A template in a query or an imported selector. It is compared with the page as it is.
    Selector,
    /// A template in recorded evidence. It is compared with the page after its secrets are masked.
    Locator,
    /// A regular expression, in which references mean nothing.
    Pattern,
    /// Plain text that came from a page.
    Observed,
}

pub type Texts<'a> = Vec<(TextKind, &'a mut String)>;

impl TextKind {
    /// It is what the step types, opens, chooses or expects.
    pub fn is_value(self) -> bool {
        match self {
            Self::Typed | Self::Url | Self::Template => true,
            Self::Selector | Self::Locator | Self::Pattern | Self::Observed => false,
        }
    }

    /// It may hold `{{name}}` references.
    pub fn is_template(self) -> bool {
        match self {
            Self::Typed | Self::Url | Self::Template | Self::Selector | Self::Locator => true,
            Self::Pattern | Self::Observed => false,
        }
    }

    pub(crate) fn of<'a>(self, texts: impl IntoIterator<Item = &'a mut String>) -> Texts<'a> {
        texts.into_iter().map(|text| (self, text)).collect()
    }

    fn of_templates<'a>(self, templates: impl IntoIterator<Item = &'a mut Template>) -> Texts<'a> {
        self.of(templates.into_iter().map(Template::source_mut))
    }
}

impl Step {
    /// The action's come first.
    pub fn texts_mut(&mut self) -> Texts<'_> {
        let Self {
            action,
            dialog,
            dialog_says,
            effects,
            context: StepContext { url, title },
            id: _,
            must_move: _,
            cut_off: _,
            awaits_evidence: _,
            screenshot: _,
            timeout_ms: _,
            healing: _,
            ignore_outcome: _,
            disabled: _,
            section: _,
            optional: _,
            soft: _,
            nesting,
        } = self;
        let answer = dialog.as_mut().and_then(|DialogAnswer { accept: _, text }| text.as_mut());
        let mut texts = action.texts_mut();
        texts.extend(TextKind::Typed.of_templates(answer));
        texts.extend(TextKind::Template.of_templates(dialog_says));
        texts
            .extend(TextKind::Typed.of_templates(nesting.iter_mut().flat_map(|it| it.defaults.values_mut())));
        texts.extend(TextKind::Observed.of([url, title].into_iter().chain(effects.texts_mut())));
        texts
    }

    /// Copies of the texts whose kind is wanted.
    pub fn texts(&self, is_wanted: impl Fn(TextKind) -> bool) -> Vec<String> {
        take(self.clone().texts_mut(), is_wanted).collect()
    }

    pub fn templates(&self) -> Vec<Template> {
        take(self.clone().texts_mut(), TextKind::is_template).map(Template::new).collect()
    }

    pub fn templates_of(&self, wanted: TextKind) -> Vec<Template> {
        take(self.clone().texts_mut(), |kind| kind == wanted).map(Template::new).collect()
    }

    pub fn rewrite_templates(&mut self, mut rewrite: impl FnMut(&Template) -> Template) {
        for (_, text) in self.texts_mut().into_iter().filter(|(kind, _)| kind.is_template()) {
            *text = std::mem::take(rewrite(&Template::new(std::mem::take(text))).source_mut());
        }
    }

    pub fn uses_secret(&self, name: &str) -> bool {
        self.templates().iter().flat_map(Template::references).any(|each| each == Reference::Secret(name))
    }
}

impl Action {
    /// Its own value comes first, and its targets' texts last.
    pub fn texts_mut(&mut self) -> Texts<'_> {
        let (mut texts, targets): (Texts<'_>, Vec<&mut Target>) = match self {
            Self::Click { target }
            | Self::DoubleClick { target }
            | Self::RightClick { target }
            | Self::Hover { target }
            | Self::Check { target }
            | Self::Uncheck { target }
            | Self::Upload { target, files: _ } => (Vec::new(), vec![target]),
            Self::Fill { target, value, keys: _, held } => {
                let mut texts = TextKind::Typed.of_templates([value]);
                texts.extend(TextKind::Template.of_templates(held));
                (texts, vec![target])
            }
            Self::Select { target, option } => (TextKind::Template.of_templates([option]), vec![target]),
            Self::Press { target, key: _ } | Self::Scroll { target, top: _ } => {
                (Vec::new(), Vec::from_iter(target))
            }
            Self::Navigate { url } => (TextKind::Url.of_templates([url]), Vec::new()),
            Self::Drag { target, to, at: _ } => (Vec::new(), vec![target, to]),
            Self::Capture { target, variable: _, pattern } => {
                (TextKind::Pattern.of(pattern), Vec::from_iter(target))
            }
            Self::Assert { target, check } => (check.texts_mut(), Vec::from_iter(target)),
            Self::Request(request) => (request.texts_mut(), Vec::new()),
            Self::Call { flow: _, with, captures: _ } => {
                (TextKind::Typed.of_templates(with.values_mut()), Vec::new())
            }
            Self::Unsupported { command: _, details } => {
                (TextKind::Template.of_templates([details]), Vec::new())
            }
        };
        texts.extend(targets.into_iter().flat_map(|target| target.text_kind().of(target.texts_mut())));
        texts
    }

    /// The template that it types, opens, chooses or expects.
    pub fn value(&self) -> Option<Template> {
        take(self.clone().texts_mut(), TextKind::is_value).map(Template::new).next()
    }
}

impl HttpRequest {
    fn texts_mut(&mut self) -> Texts<'_> {
        let Self { method: _, url, headers, body, signed: _, status: _, expect, captures } = self;
        let expected = expect.iter_mut().flat_map(|ExpectedValue { path, value }| [path, value]);
        let mut texts = TextKind::Url.of_templates([url]);
        texts.extend(TextKind::Typed.of_templates(headers.values_mut().chain(body)));
        texts.extend(TextKind::Template.of_templates(expected.chain(captures.values_mut())));
        texts
    }
}

impl Check {
    fn texts_mut(&mut self) -> Texts<'_> {
        match self {
            Self::TextContains(value)
            | Self::TextEquals(value)
            | Self::TextLacks(value)
            | Self::TextMatches(value)
            | Self::Value(value)
            | Self::Title(value) => TextKind::Template.of_templates([value]),
            Self::Url(url) | Self::Sent { url, method: _, status: _ } => TextKind::Url.of_templates([url]),
            Self::Download { text, name, min_bytes: _, max_bytes: _ } => {
                TextKind::Template.of_templates([text].into_iter().chain(name))
            }
            Self::Visible | Self::Hidden | Self::Checked(_) | Self::Enabled(_) | Self::Count(_) => Vec::new(),
        }
    }
}

impl Target {
    fn text_kind(&self) -> TextKind {
        match self {
            Self::Locator(_) => TextKind::Locator,
            Self::Query(_) | Self::Selectors(_) => TextKind::Selector,
        }
    }
}

fn take(texts: Texts<'_>, is_wanted: impl Fn(TextKind) -> bool) -> impl Iterator<Item = String> {
    texts.into_iter().filter(move |(kind, _)| is_wanted(*kind)).map(|(_, text)| std::mem::take(text))
}
