//! Elements with the same name.

use super::records::each;
use super::{ambiguous, exact, heals, stops};

#[test]
fn twins_are_told_apart_by_their_sections() {
    let sections: [fn(&str, &str) -> String; 6] = [
        |title, it| {
            format!("<fieldset><legend>{title}</legend><label>Street <input {it}></label></fieldset>")
        },
        |title, it| format!("<h2>{title}</h2><label>Street <input {it}></label>"),
        |title, it| {
            format!("<section><h2>{title}</h2><p>Check it first.</p><button {it}>Save</button></section>")
        },
        |title, it| format!("<div role=tabpanel aria-label={title}><button {it}>Save</button></div>"),
        |title, it| format!("<form><h3>{title}</h3><input name=q><button {it}>Save</button></form>"),
        |title, it| format!("<div class=box><h3>{title}</h3><iframe {it} src=/form></iframe></div>"),
    ];
    for section in sections {
        let draw = |titles: &[&str]| each(titles, |cells, it| section(cells[0], it));
        let before = draw(&["Home", "*Office"]);
        exact(&before, &draw(&["*Office", "Depot", "Home"]));
        exact(&before, &draw(&["*Office"]));
        stops(&before, &draw(&["Home"]));
        stops(&before, &draw(&["Home", "Depot"]));
        exact(&draw(&["*Office"]), &draw(&["Home", "*Office"]));
        stops(&draw(&["*Billing"]), &draw(&["Shipping"]));
    }
}

#[test]
fn a_section_may_be_reworded() {
    let form = |first, second| {
        format!(
            "<fieldset><legend>{first}</legend><label>Street <input it></label></fieldset><fieldset><legend>{second}</legend><label>Street <input></label></fieldset>"
        )
    };
    exact(&form("Billing", "Shipping"), &form("Billing details", "Shipping details"));
}

#[test]
fn a_twin_added_elsewhere_loses() {
    let before = "<main><h2>Plants</h2><button it class=go>Filter</button></main>";
    exact(
        before,
        "<nav><button class=go>Filter</button></nav><main><h2>Plants</h2><button it>Filter</button></main>",
    );
    exact(
        before,
        "<main><h2>Plants</h2><button it>Filter</button><h2>Pots</h2><button class=go>Filter</button></main>",
    );
    stops(before, "<main><h2>Plants</h2><h2>Pots</h2><button class=go>Filter</button></main>");
    ambiguous(
        before,
        "<main><h2>Plants</h2><button class=go>Filter</button><button class=go>Filter</button></main>",
    );
    heals(before, "<header><button it>Filter</button></header><main><h2>Plants</h2></main>");
}

#[test]
fn when_one_twin_is_gone_the_other_is_not_taken() {
    stops(
        "<header><button>Filter</button></header><main><button it>Filter</button></main>",
        "<header><button>Filter</button></header><main></main>",
    );
    stops("<button it id=a>Run</button><button>Run</button>", "<button>Run</button>");
    stops("<button id=a>Run</button><button it>Run</button>", "<button id=a>Run</button>");
    stops("<a it href=/x>Run</a><button>Run</button>", "<button>Run</button>");
    stops("<button it id=a>Run</button><button id=b>Run</button>", "<button>Run</button>");
}

#[test]
fn true_twins_go_by_order_while_their_number_holds() {
    let before = "<button>Run</button><button it>Run</button><button>Run</button>";
    exact(before, &format!("<div>{before}</div>"));
    stops(before, "<button>Run</button><button>Run</button>");
    ambiguous(before, &"<button>Run</button>".repeat(4));
    exact(
        "<button id=a>Run</button><button it id=b>Run</button>",
        "<button>Run</button><button it>Run</button>",
    );
    exact(
        "<button id=a>Run</button><button it>Run</button>",
        "<button it>Run</button><button id=a>Run</button>",
    );
}

#[test]
fn two_links_to_one_place_are_as_good_as_each_other() {
    exact("<a it href=/plants>Plants</a>", "<a it href=/plants>Plants</a><a href=/plants/>Plants</a>");
}

#[test]
fn a_frame_is_known_by_its_title_name_or_address() {
    exact(
        "<iframe src=/f?a></iframe><iframe it src=/f?b></iframe>",
        "<iframe it src='/f?b&token=1'></iframe><iframe src=/f?a></iframe>",
    );
    stops("<iframe it src=/f?b></iframe>", "<iframe src=/f?a></iframe>");
    stops(
        "<iframe title=Map src=/f></iframe><iframe it title=Chat src=/f></iframe>",
        "<iframe title=Map src=/f></iframe>",
    );
    exact(
        "<iframe it name=pay src=http://localhost:81/pay></iframe>",
        "<iframe it title=Payment src=http://localhost:92/pay></iframe>",
    );
}

#[test]
fn a_wholly_new_heading_is_noticed_and_stops_what_could_destroy() {
    let page = |heading: &str, button: &str| format!("<h1>{heading}</h1><button {button}</button>");
    assert_eq!(
        heals(&page("Basket", "it>Continue"), &page("Review", "it>Continue")),
        r#"its heading "Basket" is now "Review""#
    );
    stops(&page("Invite people", "it>Confirm"), &page("Delete account", ">Confirm"));
    stops(&page("Reports", "it>Delete"), &page("Customers", ">Delete"));
    stops(&page("Step 2: Review", "it>Next"), &page("Step 1: Basket", ">Next"));
    exact(&page("Orders", "it>Export"), &page("All orders", "it>Export"));
    exact(&page("Balance $40.00", "it>Export"), &page("Balance $52.10", "it>Export"));
}

#[test]
fn plain_text_that_may_have_become_either_of_two_things_is_ambiguous() {
    ambiguous(
        "<section><span it>Renew</span></section>",
        "<div>Renew</div><form><button>Renew</button></form>",
    );
    exact("<section><span it>Renew</span></section>", "<div it>Renew</div>");
}
