//! A sample shop's admin pages, to try CueCast on, and `cuecast shop`, which serves them alone.

mod catalogue;
mod catalogue_api;
mod office;
mod pages;
mod session;

use anyhow::Result;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, SET_COOKIE};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{self, get, post};
use axum::{Form, Router};
use maud::Markup;
use serde::Deserialize;

use self::catalogue::{Draft, ProductId};
use self::session::{Sessions, SignedIn};
use crate::server::serve;

pub const USERNAME: &str = "manager";
pub const PASSWORD: &str = "fresh-beans-42";
const TOTP_SEED: &str = "KRSWCICBNZSCAQ3PMZTGKZJB";

#[derive(clap::Args)]
pub struct Args {
    /// The address and port. Port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7421")]
    listen: String,
}

pub async fn run(args: Args) -> Result<()> {
    let (listener, url) = serve::listen(&args.listen).await?;
    println!("The sample shop is at {url} (username {USERNAME}, password {PASSWORD})");
    println!("The seed of its one-time codes is {TOTP_SEED}");
    Ok(axum::serve(listener, router()).await?)
}

pub fn router() -> Router {
    let asset = |kind: &'static str, text: &'static str| get(async move || ([(CONTENT_TYPE, kind)], text));
    Router::new()
        .route("/", get(async || Redirect::to("/products")))
        .route("/login", get(async || pages::login("", None)).post(sign_in))
        .route("/logout", post(sign_out))
        .route("/products", get(list))
        .route("/products/new", get(blank_form).post(save))
        .route("/products/{id}", get(filled_form).post(save))
        .route("/products/{id}/delete", post(delete))
        .route("/products.csv", get(catalogue_api::export))
        .route("/api/products", post(catalogue_api::create))
        .route("/api/products/{id}", routing::delete(catalogue_api::delete))
        .route("/deliveries", get(office::deliveries).post(office::book))
        .route("/takings", get(office::takings).post(office::unlock))
        .route("/shop.css", asset("text/css", include_str!("shop.css")))
        .route("/shop.js", asset("text/javascript", include_str!("shop.js")))
        .route("/logo.svg", asset("image/svg+xml", include_str!("logo.svg")))
        .fallback(async || NotFound)
        .with_state(Sessions::default())
}

struct NotFound;

impl IntoResponse for NotFound {
    fn into_response(self) -> Response {
        (StatusCode::NOT_FOUND, pages::not_found()).into_response()
    }
}

#[derive(Deserialize)]
struct SignIn {
    username: String,
    password: String,
}

async fn sign_in(State(sessions): State<Sessions>, Form(form): Form<SignIn>) -> Response {
    if form.username != USERNAME || form.password != PASSWORD {
        return pages::login(&form.username, Some("Wrong username or password.")).into_response();
    }
    ([(SET_COOKIE, sessions.open().await)], Redirect::to("/products")).into_response()
}

async fn sign_out(SignedIn(mut session): SignedIn) -> Redirect {
    session.signed_out = true;
    Redirect::to("/login")
}

#[derive(Deserialize)]
struct Search {
    #[serde(default)]
    q: String,
}

async fn list(SignedIn(mut session): SignedIn, Query(search): Query<Search>) -> Markup {
    let notice = session.notice.take();
    pages::products(&session.catalogue.search(&search.q), &search.q, notice.as_deref())
}

async fn blank_form(_: SignedIn) -> Markup {
    pages::product_form(None, &Draft::default(), None)
}

async fn filled_form(SignedIn(session): SignedIn, Path(id): Path<ProductId>) -> Result<Markup, NotFound> {
    Ok(pages::product_form(Some(id), &session.catalogue.get(id).ok_or(NotFound)?.into(), None))
}

async fn save(
    SignedIn(mut session): SignedIn,
    id: Option<Path<ProductId>>,
    Form(draft): Form<Draft>,
) -> Response {
    let id = id.map(|Path(id)| id);
    if id.is_some_and(|id| session.catalogue.get(id).is_none()) {
        return NotFound.into_response();
    }
    if let Err(problem) = session.catalogue.save(id, &draft) {
        return pages::product_form(id, &draft, Some(problem)).into_response();
    }
    session.notice = Some(format!("Saved {}.", draft.name.trim()));
    Redirect::to("/products").into_response()
}

async fn delete(SignedIn(mut session): SignedIn, Path(id): Path<ProductId>) -> Result<Redirect, NotFound> {
    let product = session.catalogue.remove(id).ok_or(NotFound)?;
    session.notice = Some(format!("Deleted {}.", product.name));
    Ok(Redirect::to("/products"))
}
