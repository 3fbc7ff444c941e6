//! Line icons on a grid of 16, drawn in the colour of their text.

use maud::{Markup, Render, html};

#[derive(Clone, Copy)]
pub(crate) struct Icon(pub &'static str);

impl Icon {
    pub const OVERVIEW: Self = Self("M2.5 2.5v11h11M5.5 10l2.2-3 2.3 1.7 3-4.2");
    pub const CASES: Self =
        Self("M2.3 4l1 1 1.8-2M7.5 4h6M2.3 8.3l1 1 1.8-2M7.5 8.3h6M3 12.5h1.5M7.5 12.5h6");
    pub const FLOWS: Self = Self("M2.5 2.5h4v4h-4zM9.5 9.5h4v4h-4zM4.5 6.5v3a2 2 0 0 0 2 2h3");
    pub const PLANS: Self = Self("M8 2l6 3-6 3-6-3zM2 8.2l6 3 6-3M2 11.2l6 3 6-3");
    pub const HISTORY: Self = Self("M2.6 6A5.7 5.7 0 1 1 2.5 9.5M2.3 2.8V6h3.2M8 5v3.2l2.2 1.3");
    pub const REVIEW: Self = Self("M2 9l2-5.7h8L14 9v3.7H2zM2 9h3.5l.8 1.5h3.4l.8-1.5H14");
    pub const WARNING: Self = Self("M8 2l6.5 11.5h-13zM8 6.5v3M8 11.6v.1");
    pub const SETTINGS: Self = Self(
        "M2 4.5h6m3.5 0H14M2 11.5h2.5m3.5 0h6M8 4.5a1.75 1.75 0 1 0 3.5 0 1.75 1.75 0 1 0-3.5 0M4.5 11.5a1.75 1.75 0 1 0 3.5 0 1.75 1.75 0 1 0-3.5 0",
    );
    pub const PERSON: Self = Self(
        "M5.3 5a2.7 2.7 0 1 0 5.4 0 2.7 2.7 0 1 0-5.4 0M2.8 13.7c.6-2.3 2.6-3.5 5.2-3.5s4.6 1.2 5.2 3.5",
    );
    pub const SWITCH: Self = Self("M5 6l3-3 3 3M5 10l3 3 3-3");
    pub const MORE: Self = Self("M3 8h.1M8 8h.1M13 8h.1");
    pub const PLUS: Self = Self("M8 3v10M3 8h10");
    pub const CHECK: Self = Self("M3 8.5l3.2 3.2L13 4.5");
    pub const CLOSE: Self = Self("M4 4l8 8M12 4l-8 8");
    pub const PLAY: Self = Self("M4.5 2.8v10.4L13 8z");
    pub const UP: Self = Self("M8 13V3M4 7l4-4 4 4");
    pub const DOWN: Self = Self("M8 3v10M4 9l4 4 4-4");
    pub const KEY: Self = Self("M2.2 11a2.8 2.8 0 1 0 5.6 0 2.8 2.8 0 1 0-5.6 0M7 9l6.2-6.2M11 5l2 2");
    pub const COPY: Self = Self("M5.5 5.5h8v8h-8zM3.5 10.5h-1v-8h8v1");
}

impl Render for Icon {
    fn render(&self) -> Markup {
        html! { svg.glyph viewBox="0 0 16 16" aria-hidden="true" { path d=(self.0) {} } }
    }
}
