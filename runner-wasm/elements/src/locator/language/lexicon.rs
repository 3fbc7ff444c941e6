//! The meanings and lists that the rules speak of. Their words are in `words/`, a file for each language.

use std::collections::HashMap;
use std::sync::LazyLock;

const LANGUAGES: [&str; 3] =
    [include_str!("words/en.txt"), include_str!("words/zh.txt"), include_str!("words/other.txt")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Adds nothing.
    Filler,
    /// Goes on with whatever the page is about.
    Neutral,
    /// Does something that is easily undone.
    Action,
    /// Destroys, commits, spends, or turns back.
    Consequential,
    /// Negates, widens, or picks one of a set of opposites.
    Qualifier,
    /// A word that any application might use, and so no record's name.
    Common,
    Number,
    Unknown,
}

macro_rules! meanings {
    ($($class:ident: $($name:ident)+;)+) => {
        /// Synonyms share one. `Noun`, `Undoing`, `Figure` and `Unknown` each stand for many different words.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Meaning { $($($name,)+)+ }

        const MEANINGS: &[(&str, Meaning, Class)] = &[$($((stringify!($name), Meaning::$name, Class::$class),)+)+];
    };
}

meanings! {
    Filler: Filler;
    Neutral: Ok Submit Continue Done;
    Action: Save Add Edit Rename Search Filter Sort Login Register View Preview Expand Export Download Import
        Upload Copy Paste Print Refresh Retry Select Invite Reply Assign Verify Favorite Pin Start Send
        Calculate Generate Manage LearnMore Resolve Mark;
    Consequential: Delete Destroy Clear Reset Discard Cancel Close Back Skip Undo Redo Restore Void Withdraw Revoke
        Terminate Stop Pause Resume Restart Expire Disable Enable Suspend Block Lock Unlock Hide Collapse Mute
        Archive Retire Logout Deregister Leave Disconnect Connect Approve Accept Reject Publish Unpublish
        Deploy Resend Broadcast Forward Share Notify Pay Buy Sell Refund Transfer Donate Ship Subscribe
        Unsubscribe Upgrade Downgrade Promote Renew Install Uninstall Overwrite Merge Split Move Cut Run Grant
        Escalate Finalize Sign Regenerate Increase Decrease Kick Flag Migrate Sync CashOut TopUp Undoing;
    Qualifier: Not All Bulk Selected Others And Only Permanently Force Draft Again Billing Shipping First Last
        Middle From Recipient End Min Max Old On Off Out Up Down Left Right Ascending Descending Public
        Private Internal External Personal Work Primary Secondary Emergency Production Staging Daily Weekly
        Monthly Yearly Net Gross Credit Debit Inbound Outbound Include Exclude Cc Bcc;
    Common: Email Phone Username Password Name Postcode City Country Address Street Company Quantity Cart
        Setting Account Profile Detail Note Description Title User Customer Order Product Item File Image
        Message Notification Help Home Dashboard Report Invoice Total Subtotal Price Amount Date Time Status
        Type Group Role Permission Project Task List Page More Contact Keyword Result History Inbox Department
        Supplier Employee Payment Inventory Warning System Admin General Center Data Shop Form Menu Action
        Number Advanced Security Service Tool Content Statistic Welcome Feedback Noun;
    Number: Figure;
    Unknown: Unknown;
}

macro_rules! lists {
    ($($name:ident)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum List { $($name,)+ }

        const LISTS: &[(&str, List)] = &[$((stringify!($name), List::$name),)+];
    };
}

lists! {
    // What a cell says about a record's present state, and what such a word may begin with.
    States Aspects
    // In the headers of columns that change while the record stays the same, that name it, that number it, and that
    // only count the rows.
    ChangingColumns NamingColumns NumberingColumns PositionColumns
    // Twelve for each language, in order.
    Months Weekdays
    // With numbers, these make up a date, a time or a duration. The relative ones need no number.
    Times RelativeTimes
    // What follows a number that counts or measures, what lists count, and the units of size, money and time.
    Units Counted Measures
    // What comes before the number of all items, and before the number of those in a tray.
    Totals Trays
    // These make an action a rehearsal.
    Rehearsals
    // How a notice says that a record has just been made, what may follow that, and what takes it back.
    Created AfterCreated NotCreated Successes Greetings
    // What a placeholder says before it names its field, and the words of one that names none.
    Prompts BarePrompts
    // What a tooltip tells a person to do, and the keys of a shortcut.
    Instructions ModifierKeys NamedKeys
    // Words for saving that are no synonyms of "Create", and that go with any verb.
    Updates Applies UndoingPrefixes NegatingPrefixes
    // These turn an action into the state that it leads to.
    Inflections
    // What a calendar's buttons are called.
    Earlier Later Years
}

impl Meaning {
    pub fn class(self) -> Class {
        MEANINGS[self as usize].2
    }

    pub fn of(word: &str) -> Option<Self> {
        LEXICON.meanings.get(word).copied()
    }

    pub fn is_verb(self) -> bool {
        matches!(self.class(), Class::Action | Class::Consequential)
    }

    /// It orders, pays, sends, approves or destroys.
    pub fn is_irreversible(self) -> bool {
        use Meaning::*;
        let sends =
            matches!(self, Send | Resend | Broadcast | Forward | Notify | Publish | Deploy | Ship | Share);
        let approves = matches!(self, Approve | Accept | Reject | Grant | Sign | Finalize | Withdraw);
        sends
            || approves
            || self.spends()
            || self.harms()
            || matches!(self, Overwrite | Merge | Deregister | Run)
    }

    pub fn spends(self) -> bool {
        use Meaning::*;
        matches!(self, Buy | Pay | TopUp | CashOut | Sell | Refund | Transfer | Donate | Renew)
    }

    /// It takes something away from a record.
    pub fn harms(self) -> bool {
        use Meaning::*;
        matches!(
            self,
            Delete | Destroy | Terminate | Revoke | Void | Refund | Disable | Suspend | Block | Archive
        )
    }

    /// It destroys, or is the reverse of another action.
    pub fn is_negative(self) -> bool {
        use Meaning::*;
        let discards =
            matches!(self, Clear | Reset | Discard | Overwrite | Expire | Retire | Kick | Uninstall);
        let refuses = matches!(self, Cancel | Back | Skip | Undo | Withdraw | Reject | Undoing | Deregister);
        let ends = matches!(self, Stop | Pause | Lock | Hide | Collapse | Mute | Logout | Leave | Disconnect);
        let lessens = matches!(self, Unpublish | Unsubscribe | Downgrade | Decrease);
        self.harms() || discards || refuses || ends || lessens
    }

    /// It changes how much an action does, or whether.
    pub fn widens(self) -> bool {
        use Meaning::*;
        matches!(
            self,
            Not | All | Bulk | Selected | Others | And | Only | Permanently | Force | Draft | Again
        )
    }

    /// It is done to one record, and not to the page or the session.
    pub fn acts_on_record(self) -> bool {
        use Meaning::*;
        match self {
            Edit | Rename | View | Preview | Download | Copy | Select | Assign | Reply | Favorite | Pin
            | Detail | Print | Retry | Manage | Send | Start | Verify | Resolve | Mark => true,
            Logout | Back | Skip | Undo | Redo | Clear => false,
            _ => self.class() == Class::Consequential,
        }
    }
}

impl List {
    pub fn words(self) -> impl Iterator<Item = &'static str> + Clone {
        LEXICON.lists.get(self as usize).into_iter().flatten().copied()
    }

    pub fn has(self, word: &str) -> bool {
        self.words().any(|each| each == word)
    }
}

#[derive(Default)]
struct Lexicon {
    meanings: HashMap<&'static str, Meaning>,
    lists: Vec<Vec<&'static str>>,
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut lexicon = Lexicon { lists: vec![Vec::new(); LISTS.len()], ..Lexicon::default() };
    let mut name = "";
    for line in LANGUAGES.into_iter().flat_map(str::lines).filter(|line| !line.starts_with('#')) {
        let (own, words) = line.split_once(':').unwrap_or((name, line));
        name = own;
        let words = words.split_whitespace();
        match (MEANINGS.iter().find(|each| each.0 == name), LISTS.iter().find(|each| each.0 == name)) {
            (Some(&(_, meaning, _)), _) => lexicon.meanings.extend(words.map(|word| (word, meaning))),
            (_, Some(&(_, list))) => lexicon.lists[list as usize].extend(words),
            _ => debug_assert!(name.is_empty(), "{name} is neither a meaning nor a list"),
        }
    }
    lexicon
});
