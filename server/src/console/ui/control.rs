//! A form's controls, each with its label, its hint and what is wrong with it.

use maud::{Markup, Render, html};

use crate::console::Form;

/// Drawn as it is, it is an `input`.
pub(crate) struct Control<'a> {
    form: &'a Form,
    name: &'a str,
    label: String,
    hint: Option<String>,
    kind: &'a str,
    placeholder: Option<String>,
    autocomplete: &'a str,
    required: bool,
    focused: bool,
}

/// What a control's element needs in order to be tied to the texts around it.
struct Ties {
    id: String,
    described_by: Option<String>,
    invalid: Option<&'static str>,
    focused: bool,
}

impl<'a> Control<'a> {
    pub(in crate::console) fn new(form: &'a Form, name: &'a str, label: String) -> Self {
        let (hint, placeholder) = (None, None);
        Self {
            form,
            name,
            label,
            hint,
            kind: "text",
            placeholder,
            autocomplete: "off",
            required: false,
            focused: false,
        }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// The input's `type`. A password is never drawn again.
    pub fn kind(self, kind: &'a str) -> Self {
        Self { kind, ..self }
    }

    pub fn placeholder(self, placeholder: impl Into<String>) -> Self {
        Self { placeholder: Some(placeholder.into()), ..self }
    }

    pub fn autocomplete(self, autocomplete: &'a str) -> Self {
        Self { autocomplete, ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn focused(self) -> Self {
        Self { focused: true, ..self }
    }

    pub fn area(self, rows: u32) -> Markup {
        self.labelled(|Ties { id, described_by, invalid, focused }| {
            html! {
                textarea id=(id) name=(self.name) rows=(rows) spellcheck="false" placeholder=[&self.placeholder]
                    required[self.required] autofocus[focused] aria-describedby=[described_by] aria-invalid=[invalid]
                // The parser drops one line break here, which would otherwise be the value's own.
                { "\n" (self.form.text(self.name)) }
            }
        })
    }

    /// Each option is a value and its label.
    pub fn select(self, options: impl IntoIterator<Item = (String, String)>) -> Markup {
        self.labelled(|Ties { id, described_by, invalid, focused }| {
            html! {
                select id=(id) name=(self.name) required[self.required] autofocus[focused]
                    aria-describedby=[described_by] aria-invalid=[invalid] {
                    @for (value, label) in options {
                        option value=(value) selected[value == self.form.text(self.name)] { (label) }
                    }
                }
            }
        })
    }

    pub fn checkbox(self) -> Markup {
        let choice = self.choice("checkbox", "on", html! { (self.label) (note(self.hint.as_deref())) });
        html! { div.field { (choice) (problem(None, self.form.problem_with(self.name))) } }
    }

    /// Radios, or checkboxes if that is its kind. Each option is a value and its label.
    pub fn choices(self, options: impl IntoIterator<Item = (String, Markup)>) -> Markup {
        let kind = if self.kind == "checkbox" { "checkbox" } else { "radio" };
        html! {
            fieldset.field {
                legend { (self.label) }
                @for (value, label) in options { (self.choice(kind, &value, label)) }
                @if let Some(hint) = &self.hint { p.hint { (hint) } }
                (problem(None, self.form.problem_with(self.name)))
            }
        }
    }

    fn choice(&self, kind: &str, value: &str, label: Markup) -> Markup {
        let checked = self.form.all(self.name).any(|each| each == value);
        let invalid = self.form.problem_with(self.name).map(|_| "true");
        html! {
            label.choice { input type=(kind) name=(self.name) value=(value) checked[checked] aria-invalid=[invalid]; span { (label) } }
        }
    }

    fn labelled(&self, element: impl FnOnce(Ties) -> Markup) -> Markup {
        // A page may hold several forms with the same names.
        let id = format!("{}-{:06x}", self.name, rand::random::<u32>() >> 8);
        let (notes, wrong) = (format!("{id}-notes"), self.form.problem_with(self.name));
        let ties = Ties {
            id: id.clone(),
            described_by: (self.hint.is_some() || wrong.is_some()).then(|| notes.clone()),
            invalid: wrong.as_ref().map(|_| "true"),
            focused: wrong.is_some()
                || (self.focused && !matches!(self.form.error(), Some(crate::Error::Invalid { .. }))),
        };
        html! {
            div.field {
                label for=(id) { (self.label) }
                (element(ties))
                @if wrong.is_some() { (problem(Some(&notes), wrong)) }
                @else if let Some(hint) = &self.hint { p.hint id=(notes) { (hint) } }
            }
        }
    }
}

impl Render for Control<'_> {
    fn render(&self) -> Markup {
        let value = (self.kind != "password").then(|| self.form.text(self.name));
        self.labelled(|Ties { id, described_by, invalid, focused }| {
            html! {
                input id=(id) type=(self.kind) name=(self.name) value=[value] placeholder=[&self.placeholder]
                    autocomplete=(self.autocomplete) required[self.required] autofocus[focused]
                    aria-describedby=[described_by] aria-invalid=[invalid];
            }
        })
    }
}

/// A quieter second line in a choice's label.
pub(crate) fn note(text: Option<&str>) -> Markup {
    html! { @if let Some(text) = text { " " small.hint { (text) } } }
}

fn problem(id: Option<&str>, text: Option<String>) -> Markup {
    html! { @if let Some(text) = text { p.problem id=[id] { (text) } } }
}
