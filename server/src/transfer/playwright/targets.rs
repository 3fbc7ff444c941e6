//! Targets as locators. Playwright acts only on a single match, so a locator that is too wide stops the test.

use cuecast_protocol::{Alternative, FrameChoice, Pick, Query, Selector, Selectors, Target, Template};

use super::js;
use super::writer::{Gap, Writer};

/// A label's words are the name of its field, and not its own.
const NOT_A_LABEL: &str =
    ".locator('xpath=self::*[self::a or self::button or not(ancestor-or-self::label)]')";

/// A locator that starts from the current tab.
#[derive(Clone)]
pub enum Found {
    /// Calls such as `.getByText('a')`, which can be made on another locator as well.
    Calls(String),
    Whole(String),
}

impl Found {
    /// Goes on with more calls.
    pub fn then(self, calls: &str) -> Self {
        match self {
            Self::Calls(code) => Self::Calls(code + calls),
            Self::Whole(code) => Self::Whole(code + calls),
        }
    }

    pub fn inside(self, outer: Self) -> Self {
        match self {
            Self::Calls(calls) => outer.then(&calls),
            Self::Whole(code) => outer.then(&format!(".locator({code})")),
        }
    }

    pub fn visible(self) -> Self {
        const FILTER: &str = ".filter({ visible: true })";
        let (Self::Calls(code) | Self::Whole(code)) = &self;
        if code.ends_with(FILTER) { self } else { self.then(FILTER) }
    }

    pub fn content(self) -> Self {
        self.then(".contentFrame()")
    }

    pub fn on(&self, page: &str) -> String {
        match self {
            Self::Calls(calls) => format!("{page}{calls}"),
            Self::Whole(code) => code.clone(),
        }
    }
}

/// `levels` go from the outermost to the element.
pub fn nested(levels: Vec<Found>) -> Result<Found, Gap> {
    levels.into_iter().reduce(|outer, inner| inner.inside(outer)).ok_or_else(|| "it has no selector".into())
}

/// Template source for a selector such as `[name="email"]`, where `test` is `name=`.
pub fn attribute(test: &str, source: &str) -> String {
    let value = Template::new(source).map_text(|text| Template::literal(&js::css_text(text)));
    format!("[{test}\"{}\"]", value.source())
}

pub fn id_selector(id: &str) -> String {
    if js::is_css_name(id) { format!("#{id}") } else { attribute("id=", id) }
}

impl Writer<'_> {
    pub fn target(&mut self, target: &Target) -> Result<String, Gap> {
        let found = match target {
            Target::Locator(locator) => self.recorded(locator),
            Target::Query(query) => self.query(query, true),
            Target::Selectors(selectors) => self.imported(selectors),
        };
        Ok(found?.on(&self.page()))
    }

    /// `selector` is template source.
    pub fn css(&mut self, selector: &str) -> Found {
        Found::Calls(format!(".locator({})", self.source(selector)))
    }

    /// `way` is `Text`, `Label` and so on.
    pub fn by(&mut self, way: &str, text: &str) -> Found {
        Found::Calls(format!(".getBy{way}({}, {{ exact: true }})", self.wording(text)))
    }

    pub fn by_role(&mut self, role: &str, name: Option<&str>) -> Found {
        let name = name.map(|name| format!(", {{ name: {}, exact: true }}", self.wording(name)));
        Found::Calls(format!(".getByRole({}{})", js::string(role), name.unwrap_or_default()))
    }

    pub fn by_test_id(&mut self, id: &str) -> Found {
        Found::Calls(format!(".locator({}({}))", self.helper("testId"), self.source(id)))
    }

    pub fn either(&self, one: &Found, other: &Found) -> Found {
        Found::Whole(format!("{}.or({})", one.on(&self.page()), other.on(&self.page())))
    }

    pub fn by_any_name(&mut self, name: &str) -> Found {
        let (text, label) = (self.by("Text", name).then(NOT_A_LABEL), self.by("Label", name));
        self.either(&text, &label).visible()
    }

    /// Only a check that nothing matches lets `has_text` cut a number.
    pub fn query(&mut self, query: &Query, whole_numbers: bool) -> Result<Found, Gap> {
        let mut levels = Vec::new();
        for level in query.levels() {
            let mut found = match &level.selector {
                Selector::Ref(_) => return Err("its target is an element of a snapshot".into()),
                Selector::Role { role, name: Some(name) } if role == Selector::ANY_ROLE => {
                    self.by_any_name(name)
                }
                Selector::Role { role, .. } if role == Selector::ANY_ROLE => {
                    return Err("its target has any role".into());
                }
                Selector::Role { role, name } => self.by_role(role, name.as_deref()),
                Selector::Label(label) => self.by("Label", label).visible(),
                Selector::Text(text) => self.by("Text", text).visible(),
                Selector::Placeholder(text) => self.by("Placeholder", text).visible(),
                Selector::TestId(id) => self.by_test_id(id).visible(),
                Selector::Css(css) => self.css(css).visible(),
            };
            if let Some(text) = &level.has_text {
                found = found.then(&format!(".filter({{ hasText: {} }})", self.source(text)));
                // `hasText` runs a row's cells together, which would join their numbers.
                if let Some(whole) = whole_numbers.then(|| self.whole(&Template::new(text))).flatten() {
                    found = found.then(&format!(".filter({{ has: {}.getByText({whole}) }})", self.page()));
                }
            }
            let is_frame = matches!(&level.selector, Selector::Css(css) if css.starts_with("iframe"));
            levels.push(if is_frame && !std::ptr::eq(level, query) { found.content() } else { found });
        }
        nested(levels)
    }

    fn imported(&mut self, selectors: &Selectors) -> Result<Found, Gap> {
        let mut levels = Vec::new();
        for frame in &selectors.frames {
            let frame = match frame {
                FrameChoice::Url(_) => {
                    return Err("its frame is known only by address until the case has passed".into());
                }
                FrameChoice::Index(index) => self.css("iframe, frame").then(&format!(".nth({index})")),
                FrameChoice::Element(alternatives) => self.surest(alternatives)?,
            };
            levels.push(frame.content());
        }
        levels.push(self.surest(&selectors.alternatives)?.visible());
        nested(levels)
    }

    fn surest(&mut self, alternatives: &[Alternative]) -> Result<Found, Gap> {
        // Replay holds words against the other selectors. Alone, they may be a heading's as well as a button's.
        let marked = alternatives.iter().find(|each| each.identifies() && !each.is_worded());
        let best = marked.or(alternatives.iter().find(|each| each.identifies())).or(alternatives.first());
        nested(best.iter().flat_map(|best| &best.0).map(|pick| self.pick(pick)).collect())
    }

    fn pick(&mut self, pick: &Pick) -> Found {
        match pick {
            Pick::Css(css) | Pick::Pierce(css) => self.css(css),
            Pick::Xpath(path) => self.css(&format!("xpath={path}")),
            Pick::Id(id) => self.css(&id_selector(id)),
            Pick::Name(name) => self.css(&attribute("name=", name)),
            Pick::Text(text) => Found::Calls(format!(".getByText({})", self.source(text))),
            Pick::LinkText(text) => self.by_role("link", Some(text)),
            Pick::PartialLinkText(text) => {
                Found::Calls(format!(".getByRole('link', {{ name: {} }})", self.source(text)))
            }
            Pick::Aria { name, role: Some(role) } => self.by_role(role, name.as_deref()),
            Pick::Aria { name, role: None } => self.by_any_name(name.as_deref().unwrap_or_default()),
        }
    }
}
