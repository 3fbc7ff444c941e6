//! What an element says: changes that nobody notices, repairs, and changes of meaning.

use super::{exact, heals, record, stops, tries};
use crate::question::Purpose;

fn form(label: &str) -> String {
    format!(
        "<form><label>Title <input></label><button type=button>Help</button><button it id=main>{label}</button></form>"
    )
}

fn unmarked(html: &str) -> String {
    html.replace(" it ", " ").replace(" it>", ">")
}

#[test]
fn what_nobody_would_notice_is_an_exact_match() {
    let before = "<div class=bar><button it id=dl class='btn css-1x9f2k' data-testid=dl>Download report</button></div>";
    for after in [
        "<section><div><span><button it>Download report</button></span></div></section>",
        "<button it id=r7 class=x data-testid=other>DOWNLOAD   REPORT…</button>",
        "<button it><i>\u{f019}</i> <span>Down\u{ad}load</span> <b>report</b></button>",
        "<button it>⬇ Download report ›</button>",
        "<button it><i class=material-icons>save_alt</i>Download report</button>",
        "<button it><span role=img aria-label=arrow></span>Download report</button>",
        "<input it type=button value='Download report'>",
    ] {
        exact(before, after);
    }
    exact("<button it>确 定</button>", "<button it>确定</button>");
    exact("<label>邮箱：<input it></label>", "<label for=a>* 邮箱</label><input it id=a type=email>");
    exact("<li it style=cursor:pointer>Oslo</li>", "<div it role=option>Oslo</div>");
    exact("<input it placeholder='Your town'>", "<label>Your town <input it></label>");
}

#[test]
fn generated_names_states_and_values_are_not_evidence() {
    let html = "<label>Code <input it id=input-482 value=hunter class='sc-bdVaJa css-1q2w3e is-focused mt-2 Form_code__x7Kq2'></label>";
    let stored = serde_json::to_string(&record(html, &Purpose::Pointer)).unwrap();
    for noise in ["482", "hunter", "bdVaJa", "1q2w3e", "focused", "mt-2", "x7Kq2"] {
        assert!(!stored.contains(noise), "{stored}");
    }
    assert!(stored.contains("Form_code"));
    let select = |choice| {
        format!(
            "<div><span>Fruit</span><div class=ui-select><span>{choice}</span><input it role=combobox placeholder={choice}></div></div>"
        )
    };
    assert!(!serde_json::to_string(&record(&select("Quince"), &Purpose::Itself)).unwrap().contains("Quince"));
}

#[test]
fn a_reworded_button_is_healed() {
    for (old, new) in [
        ("Save", "Update"),
        ("Save", "Save profile"),
        ("Sign in", "Log in"),
        ("Continue", "Next"),
        ("Search", "Go"),
        ("Create account", "Sign up"),
        ("保存", "保存修改"),
        ("查询", "搜索"),
        ("提交", "确定"),
        ("新增", "添加"),
        ("Save", "Submit"),
        ("Add to cart", "Add to basket"),
    ] {
        assert!(heals(&form(old), &form(new)).contains(&format!("\"{old}\" is now \"{new}\"")));
    }
    for (old, new) in [
        ("Place order", "Complete purchase"),
        ("Delete", "Remove"),
        ("Submit", "Send message"),
        ("Send", "Submit"),
    ] {
        tries(&form(old), &form(new));
    }
    exact("<button it>Edit</button>", "<button>Modify</button><button it>Edit</button>");
    heals(
        "<a it href=/team>People</a><a href=/docs>Docs</a>",
        "<a href=/docs>Docs</a><a it href=/team>Who we are</a>",
    );
    heals(
        "<button it data-testid=go>Proceed</button>",
        "<button>Help</button><button it data-testid=go>Finish</button>",
    );
}

#[test]
fn a_changed_meaning_stops_whatever_else_is_the_same() {
    for (old, new) in [
        ("Save", "Discard"),
        ("Save", "Save and publish"),
        ("Save", "Don't save"),
        ("Save draft", "Submit"),
        ("Delete", "Delete all"),
        ("Delete", "Delete account"),
        ("Delete", "Delete permanently"),
        ("Follow", "Unfollow"),
        ("Enable", "Disable"),
        ("Approve", "Reject"),
        ("Continue", "Pay now"),
        ("Next", "Back"),
        ("Archive", "Delete"),
        ("Pay $40", "Pay $400"),
        ("Export CSV", "Export PDF"),
        ("Add user", "Add group"),
        ("Log in", "Log out"),
        ("Delete 1 item", "Delete 30 items"),
        ("Link", "Unlink"),
        ("保存", "删除"),
        ("删除", "全部删除"),
        ("关注", "取消关注"),
        ("启用", "停用"),
        ("保存", "保存并发布"),
        ("同意", "不同意"),
        ("提交", "作废"),
        ("Save", "Send"),
        ("Move up", "Move down"),
        ("+1", "-1"),
        ("Submit", "Delete"),
    ] {
        stops(&form(old), &unmarked(&form(new)));
    }
    stops(&form("Submit"), &unmarked(&form("Let it go")).replace("id=main", "class=btn-danger"));
}

#[test]
fn a_new_label_needs_proof() {
    stops("<button it id=keep>Save</button>", "<button id=keep>Delete</button><button>Update</button>");
    stops("<a it href=/fleet>Fleet</a>", "<a href=/fleet><img alt='' src=/van.png></a>");
    tries("<button it id=a>Continue</button>", "<button id=a>Browse offers</button>");
    tries(&form("Save"), &form("Defenestrate"));
    tries(&form("Log in"), &form("Sign up"));
    stops("<a it href=/c/7>Alder</a>", "<a href=/c/7>Birch</a>");
    stops("<a it href=#>Alder</a>", "<a href=#>Alder Grove</a>");
    stops("<button it>Delete</button>", "<button><span>Delete</span> <span>all</span></button>");
    stops("<button it>Export</button>", "<h2>Export</h2><p>Export</p>");
    tries(
        "<button it data-testid=tool>Calculate</button><button data-testid=tool>Print</button>",
        "<button data-testid=tool>Go</button><button data-testid=tool>Print</button>",
    );
    tries(
        "<form><label>Note <input></label><button it>Save</button></form>",
        "<form><label>Coupon <input></label><button>Go</button></form>",
    );
}

#[test]
fn what_was_already_there_as_something_else_is_not_taken() {
    stops("<button it>Save</button><button>Apply</button>", "<button>Apply</button>");
    stops("<a it href=#>Copy (2)</a> <a href=#>Copy (3)</a>", "<a href=#>Copy (3)</a>");
    stops("<label>Phone <input it></label><label>Mobile <input></label>", "<label>Mobile <input></label>");
}

#[test]
fn a_count_may_change_but_a_number_that_identifies_may_not() {
    let link = |name: &str| format!("<nav><a it href=#>{name}</a> <a href=#>Help (4)</a></nav>");
    for (old, new) in [
        ("Tasks (4)", "Tasks (17)"),
        ("Tasks", "Tasks (1)"),
        ("待办（4）", "待办（99+）"),
        ("Cart 2", "Cart 5"),
        ("3 comments", "4 comments"),
        ("Tasks <span class=badge>4</span>", "Tasks <span class=badge>9</span>"),
        ("Tasks <span class=badge>4</span>", "Tasks"),
    ] {
        assert!(heals(&link(old), &link(new)).starts_with("only a count changed"));
    }
    for (old, new) in [
        ("Room 4", "Room 5"),
        ("Budget (2031)", "Budget (2032)"),
        ("第2页", "第3页"),
        ("7", "8"),
        ("v1.2", "v2.1"),
    ] {
        stops(&link(old), &unmarked(&link(new)));
    }
}

#[test]
fn a_translated_page_is_healed_by_its_structure() {
    let page = |lang, [label, clear, go]: [&str; 3], at: usize| {
        let it = |index| if index == at { "it" } else { "" };
        format!(
            "<html lang={lang}><form><label>{label} <input {} name=plate></label>
            <button {} type=button class=plain>{clear}</button><button {}>{go}</button></form>",
            it(0),
            it(1),
            it(2)
        )
    };
    let english = ["Licence plate", "Clear", "Look up"];
    for at in 0..3 {
        assert!(
            heals(&page("en", english, at), &page("zh", ["车牌", "清空", "查一下"], at))
                .starts_with("the page changed language")
        );
    }
    heals(&page("en", english, 2), &page("de", ["Kennzeichen", "Leeren", "Suchen"], 2));
    stops(&page("en", english, 2), &page("zh", ["车牌", "清空", "删除"], 9));
    stops(
        "<html lang=en><button it>Save</button><button>Print</button>",
        "<html lang=zh><button>打印</button>",
    );
    heals(
        "<h1>Fleet</h1><button it>Save</button>",
        "<h1>车队</h1><button>打印</button><button it>保存</button>",
    );
}

#[test]
fn an_icon_is_known_by_its_name_or_shape() {
    let icons: [fn(&str) -> String; 5] = [
        |name| format!("<i class='fa fa-{name}'></i>"),
        |name| format!("<svg><use href=#icon-{name}></use></svg>"),
        |name| format!("<svg><path d='M0 0{name}'></path></svg>"),
        |name| format!("<img alt='' src=/i/{name}.png>"),
        |name| format!("<span class=material-icons>{name}</span>"),
    ];
    for icon in icons {
        let bar = |names: &[&str]| -> String {
            names
                .iter()
                .map(|&name| {
                    format!(
                        "<button {} class=tool>{}</button>",
                        if name == "bell" { "it" } else { "" },
                        icon(name)
                    )
                })
                .collect()
        };
        exact(&bar(&["gear", "bell", "trash"]), &bar(&["bell", "flag", "trash", "gear"]));
        stops(&bar(&["gear", "bell", "trash"]), &bar(&["gear", "flag", "trash"]));
    }
    exact(
        "<button it><i class=icon-pencil></i></button>",
        "<button it aria-label=Edit><i class=bi-pencil></i></button>",
    );
    tries("<button it><i class=icon-trash></i></button>", "<button>Edit</button><button it>Delete</button>");
    stops(
        "<button it id=t><i class=icon-play></i></button>",
        "<button id=t><i class=icon-trash></i></button>",
    );
}

#[test]
fn a_field_is_known_by_its_label_or_the_caption_beside_it() {
    let layouts: [fn(&str, &str) -> String; 4] = [
        |name, it| {
            format!("<div class=line><div>{name}</div><div><input {it} placeholder=请输入></div></div>")
        },
        |name, it| format!("<span>{name}</span><input {it}><br>"),
        |name, it| format!("<table><tr><th>{name}<td><input {it}></table>"),
        |name, it| format!("<p><label>{name} <input {it}></label></p>"),
    ];
    let form = |layout: fn(&str, &str) -> String, names: &[&str]| -> String {
        names.iter().map(|&name| layout(name, if name == "宽度" { "it" } else { "" })).collect()
    };
    for before in layouts {
        for after in layouts {
            exact(&form(before, &["长度", "宽度", "高度"]), &form(after, &["重量", "高度", "长度", "宽度"]));
            stops(&form(before, &["长度", "宽度", "高度"]), &form(after, &["长度", "深度", "高度"]));
        }
    }
    heals("<label>Surname <input it name=s></label>", "<label>Family name <input it name=s></label>");
    heals("<label>Nickname <input it name=nick></label>", "<label>Handle <input it name=nick></label>");
    stops("<label>Start date <input it id=d></label>", "<label>End date <input id=d></label>");
    stops("<label>Password <input it id=p></label>", "<label>New password <input id=p></label>");
    stops("<label>Email <input it></label>", "<label>Manager email <input></label>");
}

#[test]
fn a_hidden_element_is_reported_as_hidden() {
    assert_eq!(
        stops("<button it>Print</button>", "<div hidden><button>Print</button></div>"),
        "it is hidden"
    );
    assert_eq!(stops("<button it>Print</button>", "<a href=/help>Help</a>"), "it is not there");
}

#[test]
fn a_redesign_that_keeps_the_words_is_an_exact_match() {
    exact(
        "<div class=row><div class=col><label for=a>First</label><input id=a></div><div class=col><label for=b>Last</label><input it id=b></div></div>",
        "<ul><li><label>Last <input it></label><li><label>First <input></label></ul>",
    );
    exact(
        "<article><h2>News</h2><p>Once a month.</p><button it>Continue</button></article>",
        "<main><h2>News</h2><div><div><p>Every month, no more.</p></div><div><button it>Continue</button></div></div></main>",
    );
    exact(
        "<div class=bar><span>2 selected</span><button>Print</button><button it>Archive</button></div>",
        "<div class=bar><span>5 selected</span><div><button it>Archive</button></div><div><button>Print</button></div></div>",
    );
    exact(
        "<ul><li><a href=#>Plants</a><li><a it href=#>Log out</a></ul>",
        "<div><span>Signed in as Kim</span><a it href=#>Log out</a></div>",
    );
    exact(
        "<div class=top><span>Garden Hub</span><a href=#>Plants</a><button it>Log out</button></div>",
        "<div class=top><span>Garden Hub</span></div><div class=side><a href=#>Plants</a><button it>Log out</button></div>",
    );
    exact(
        "<div class=buttons><button>Back</button><button it>Pay</button></div><div class=buttons><a href=#>Terms</a></div>",
        "<ul><li><button it>Pay</button><li><button>Back</button></ul>",
    );
    exact(
        "<label><input type=radio name=s value=a>Post</label><label><input it type=radio name=s value=b>Van</label>",
        "<div><input it type=radio id=x><label for=x>Van</label></div><div><input type=radio id=y><label for=y>Post</label></div>",
    );
    heals("<input it placeholder=Search>", "<input it placeholder='Search orders'>");
    heals(&form("Save profile"), &form("Update details"));
    stops(
        "<label><input type=radio name=s>Post</label><label><input it type=radio name=s>Van</label>",
        "<label><input type=radio name=s>Post</label><label><input type=radio name=s>Drone</label>",
    );
}

#[test]
fn names_that_nearly_agree_are_other_names() {
    let links = |name: &str| format!("<ul><li><a {name}</a><li><a href=#pick>Kim</a></ul>");
    for (old, new) in [
        ("Adam", "Adams"),
        ("Plan A", "Plan"),
        ("Plan A", "Plan B"),
        ("Sales US", "Sales IT"),
        ("C", "C++"),
        ("Alder", "Birch"),
    ] {
        stops(&links(&format!("it href=#pick>{old}")), &links(&format!("href=#pick>{new}")));
    }
    heals(&links("it href=#>Settings"), &links("it href=#>Preferences"));
    heals("<button it>Checkout (2)</button>", "<button it>Checkout (3)</button>");
}

#[test]
fn a_heading_with_a_new_subtitle_still_holds_its_button() {
    heals(
        "<div><h2>Free seats</h2><a it href=#>Choose all</a></div>",
        "<div><div class=seat-title><label>Free seats</label><p>Pick some and then go on.</p></div><button it>Choose all seats</button></div>",
    );
}
