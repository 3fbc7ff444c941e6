//! The sample shop's other pages: deliveries, where notices come and go, and takings, which ask for a one-time code.

use std::time::{SystemTime, UNIX_EPOCH};

use axum::Form;
use cuecast_protocol::totp::Seed;
use maud::{Markup, html};
use serde::Deserialize;

use super::TOTP_SEED;
use super::pages::{admin, alert, field};
use super::session::SignedIn;

const CODE_PERIOD_MS: u64 = 30_000;

#[derive(Deserialize)]
pub struct Booking {
    supplier: String,
    day: String,
}

#[derive(Deserialize)]
pub struct Unlocking {
    code: String,
}

pub async fn deliveries(SignedIn(mut session): SignedIn) -> Markup {
    session.has_seen_notice = !session.has_seen_notice;
    let content = html! {
        h1 { "Deliveries" }
        @if session.has_seen_notice {
            dialog.card data-opens aria-label="Holiday hours" {
                form.fields method="dialog" { p { "Holiday hours: we close at noon on Friday." } button { "OK" } }
            }
        } @else {
            dialog.card data-opens aria-label="Tip" {
                form.fields method="dialog" { p { "Book a week ahead." } button { "Skip the tip" } }
            }
        }
        form.card.fields.narrow method="post" {
            (field("supplier", "Supplier", html! { input #supplier name="supplier" required; }))
            (field("day", "Day", html! { input #day name="day" type="date" required; }))
            div.actions { button.primary { "Book" } }
        }
    };
    admin("Deliveries", content)
}

pub async fn book(_: SignedIn, Form(Booking { supplier, day }): Form<Booking>) -> Markup {
    admin(
        "Deliveries",
        html! { h1 { "Deliveries" } p.notice role="status" { "Booked " (supplier) " for " (day) "." } },
    )
}

pub async fn takings(_: SignedIn) -> Markup {
    code_form(None)
}

pub async fn unlock(_: SignedIn, Form(Unlocking { code }): Form<Unlocking>) -> Markup {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
    let times = [now, now.saturating_sub(CODE_PERIOD_MS)];
    if Seed::parse(TOTP_SEED).is_some_and(|seed| times.iter().any(|&time| seed.code(time) == code)) {
        admin("Takings", html! { h1 { "Takings" } p { "This week: $1,284.50" } })
    } else {
        code_form(Some("Wrong code."))
    }
}

fn code_form(problem: Option<&str>) -> Markup {
    let content = html! {
        h1 { "Takings" }
        form.card.fields.narrow method="post" {
            (alert(problem))
            (field("code", "One-time code", html! { input #code name="code" inputmode="numeric" autocomplete="one-time-code"; }))
            div.actions { button.primary { "Unlock" } }
        }
    };
    admin("Takings", content)
}
