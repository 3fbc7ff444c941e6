//! The sample shop's HTML.

use maud::{DOCTYPE, Markup, html};

use super::USERNAME;
use super::catalogue::{CATEGORIES, Draft, Product, ProductId};

const SHOP_NAME: &str = "Kettle & Bean";

pub fn login(username: &str, problem: Option<&str>) -> Markup {
    let body = html! {
        main.alone {
            (brand())
            form.card.fields method="post" action="/login" {
                h1 { "Sign in" }
                (alert(problem))
                (field("username", "Username", html! {
                    input #username name="username" value=(username) autocomplete="username" required;
                }))
                (field("password", "Password", html! {
                    input #password name="password" type="password" autocomplete="current-password" required;
                }))
                button.primary { "Sign in" }
            }
            p.muted { "A sample shop. The password is in your terminal." }
        }
    };
    document("Sign in", body)
}

pub fn products(found: &[(ProductId, &Product)], search: &str, notice: Option<&str>) -> Markup {
    let content = html! {
        div.spread {
            h1 { "Products" }
            div.actions {
                a.button href="/products.csv" { "Export" }
                a.button.primary href="/products/new" { "New product" }
            }
        }
        @if let Some(notice) = notice { p.notice role="status" { (notice) } }
        div.card {
            div.spread.toolbar {
                form role="search" action="/products" {
                    input type="search" name="q" value=(search) aria-label="Search products"
                        placeholder="Name or category";
                    button { "Search" }
                }
                p.muted { (found.len()) @if found.len() == 1 { " product" } @else { " products" } }
            }
            @if found.is_empty() {
                p.empty { "No product matches. " a href="/products" { "Show all products" } }
            } @else {
                (table(found))
            }
        }
        (delete_dialog())
    };
    admin("Products", content)
}

fn table(found: &[(ProductId, &Product)]) -> Markup {
    html! {
        table aria-label="Products" {
            thead { tr {
                th { "Product" } th { "Category" } th.number { "Price" } th.number { "Stock" } th { "Status" }
                th.number { "Actions" }
            } }
            tbody { @for (id, product) in found { (row(*id, product)) } }
        }
    }
}

fn row(id: ProductId, product: &Product) -> Markup {
    html! {
        tr {
            td.name { (product.name) }
            td { (product.category) }
            td.number { "$" (product.price()) }
            td.number { (product.stock) }
            td { @if product.published { span.badge.live { "Published" } } @else { span.badge { "Draft" } } }
            td { div.actions {
                a.button.quiet href={ "/products/" (id) } { "Edit" }
                button.quiet data-delete={ "/products/" (id) "/delete" } data-name=(product.name) { "Delete" }
            } }
        }
    }
}

fn delete_dialog() -> Markup {
    html! {
        dialog.card aria-labelledby="delete-title" {
            form.fields method="post" {
                h2 #delete-title { "Delete this product?" }
                p { strong {} " will be gone for good." }
                div.actions {
                    button formmethod="dialog" { "Cancel" }
                    button.danger { "Delete product" }
                }
            }
        }
    }
}

pub fn product_form(id: Option<ProductId>, draft: &Draft, problem: Option<&str>) -> Markup {
    let title = if id.is_some() { "Edit product" } else { "New product" };
    let content = html! {
        h1 { (title) }
        form.card.fields.narrow method="post" {
            (alert(problem))
            (field("name", "Name", html! { input #name name="name" value=(draft.name); }))
            (field("category", "Category", html! {
                select #category name="category" {
                    option value="" { "Choose…" }
                    @for category in CATEGORIES { option selected[category == draft.category] { (category) } }
                }
            }))
            div.pair {
                (field("price", "Price", html! {
                    input #price name="price" value=(draft.price) inputmode="decimal" placeholder="0.00";
                }))
                (field("stock", "Stock", html! {
                    input #stock name="stock" value=(draft.stock) inputmode="numeric" placeholder="0";
                }))
            }
            label.tick { input type="checkbox" name="published" value="true" checked[draft.published]; "Published" }
            div.actions {
                a.button href="/products" { "Cancel" }
                button.primary { "Save product" }
            }
        }
    };
    admin(title, content)
}

pub fn not_found() -> Markup {
    let body = html! {
        main.alone {
            (brand())
            div.card.fields {
                h1 { "Page not found" }
                a.button href="/products" { "Back to the products" }
            }
        }
    };
    document("Page not found", body)
}

pub fn field(id: &str, label: &str, control: Markup) -> Markup {
    html! { div.field { label for=(id) { (label) } (control) } }
}

pub fn alert(problem: Option<&str>) -> Markup {
    html! { @if let Some(problem) = problem { p.notice.problem role="alert" { (problem) } } }
}

fn brand() -> Markup {
    html! { span.brand { img src="/logo.svg" alt="" width="28" height="28"; (SHOP_NAME) } }
}

pub fn admin(title: &str, content: Markup) -> Markup {
    let body = html! {
        header { div {
            (brand())
            nav { a href="/products" { "Products" } a href="/deliveries" { "Deliveries" } a href="/takings" { "Takings" } }
            span.muted { (USERNAME) }
            form method="post" action="/logout" { button.quiet { "Sign out" } }
        } }
        main { (content) }
    };
    document(title, body)
}

fn document(title: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · " (SHOP_NAME) }
                link rel="icon" href="/logo.svg";
                link rel="stylesheet" href="/shop.css";
                script type="module" src="/shop.js" {}
            }
            body { (body) }
        }
    }
}
