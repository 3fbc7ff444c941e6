//! Edits to TOML and to JSON with comments that leave the rest of the text as it was.
//!
//! No error quotes the text, which holds other services' keys.

use anyhow::{Context, Result, anyhow, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstObjectProp, CstRootNode};
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike};

/// A path is the names of nested tables, or objects.
pub trait Document {
    fn get(&self, path: &[&str]) -> Option<String>;
    /// Makes the tables that are missing.
    fn set(&mut self, table: &[&str], key: &str, value: &str) -> Result<()>;
    fn remove(&mut self, table: &[&str], is_unwanted: &dyn Fn(&str) -> bool);
    fn text(&self) -> String;
}

pub struct Toml(pub DocumentMut);

impl Toml {
    pub fn parse(text: &str) -> Result<Self> {
        text.parse().map(Self).map_err(|error: toml_edit::TomlError| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            anyhow!("line {} is not valid TOML", before.matches('\n').count() + 1)
        })
    }

    pub fn flag(&self, path: &[&str]) -> Option<bool> {
        path.iter().try_fold(self.0.as_item(), |item, name| item.get(name))?.as_bool()
    }

    /// A `[section]` for the very end, after any comments there, which belong to what is above them.
    fn last_section(&mut self) -> Table {
        let mut before = self.0.trailing().as_str().unwrap_or_default().to_owned();
        if !self.0.to_string().is_empty() {
            before.push('\n');
        }
        self.0.set_trailing("");
        let mut section = Table::new();
        section.decor_mut().set_prefix(before);
        section.set_position(Some(isize::MAX));
        section
    }

    fn table(&mut self, path: &[&str]) -> Option<&mut dyn TableLike> {
        let root: &mut dyn TableLike = self.0.as_table_mut();
        path.iter().try_fold(root, |table, name| table.get_mut(name)?.as_table_like_mut())
    }

    /// As people write them: `[a.b]`, with inline tables below that.
    fn new_table(&mut self, parents: &[&str]) -> Item {
        match parents {
            [] => {
                let mut table = Table::new();
                table.set_implicit(true);
                table.into()
            }
            [parent] if self.0.get(parent).is_some_and(Item::is_table) => self.last_section().into(),
            _ => InlineTable::new().into(),
        }
    }
}

impl Document for Toml {
    fn get(&self, path: &[&str]) -> Option<String> {
        path.iter().try_fold(self.0.as_item(), |item, name| item.get(name))?.as_str().map(str::to_owned)
    }

    fn set(&mut self, path: &[&str], key: &str, value: &str) -> Result<()> {
        let not_a_table = |path: &[&str]| anyhow!("{} is not a table", path.join("."));
        for (depth, name) in path.iter().enumerate() {
            let parents = &path[..depth];
            if !self.table(parents).ok_or_else(|| not_a_table(parents))?.contains_key(name) {
                let new = self.new_table(parents);
                self.table(parents).ok_or_else(|| not_a_table(parents))?.insert(name, new);
            }
        }
        let table = self.table(path).ok_or_else(|| not_a_table(path))?;
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) if old.as_str() == Some(value) => {}
            Some(old) => {
                let comments = old.decor().clone();
                *old = value.into();
                *old.decor_mut() = comments;
            }
            None => drop(table.insert(key, toml_edit::value(value))),
        }
        Ok(())
    }

    fn remove(&mut self, path: &[&str], is_unwanted: &dyn Fn(&str) -> bool) {
        let Some(table) = self.table(path) else { return };
        let keys: Vec<_> = table.iter().map(|(key, _)| key.to_owned()).collect();
        for key in keys.iter().filter(|key| is_unwanted(key)) {
            table.remove(key);
        }
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}

pub struct Json(CstRootNode);

impl Json {
    pub fn parse(text: &str) -> Result<Self> {
        // What the clients themselves would not read is a mistake for the user to see.
        let options = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let root = CstRootNode::parse(text, &options);
        root.map(Self).map_err(|error| anyhow!("line {} is not valid JSON", error.line_display()))
    }

    fn object(&self, path: &[&str]) -> Option<CstObject> {
        path.iter().try_fold(self.0.object_value()?, |object, name| object.object_value(name))
    }
}

fn properties(object: &CstObject, is_wanted: impl Fn(&str) -> bool) -> Vec<CstObjectProp> {
    let all = object.properties().into_iter();
    all.filter(|property| property.decoded_name().is_some_and(|name| is_wanted(&name))).collect()
}

impl Document for Json {
    fn get(&self, path: &[&str]) -> Option<String> {
        let (key, object) = path.split_last()?;
        self.object(object)?.get(key)?.value()?.as_string_lit()?.decoded_value().ok()
    }

    fn set(&mut self, path: &[&str], key: &str, value: &str) -> Result<()> {
        let mut object = self.0.object_value_or_create().context("it is not a JSON object")?;
        for name in path {
            // We would edit the first, and the client would read the last.
            ensure!(properties(&object, |other| other == *name).len() < 2, "{name} is in it twice");
            object =
                object.object_value_or_create(name).with_context(|| format!("{name} is not an object"))?;
        }
        match &properties(&object, |other| other == key)[..] {
            [] => drop(object.append(key, value.into())),
            all => all.iter().for_each(|property| property.set_value(value.into())),
        }
        Ok(())
    }

    fn remove(&mut self, path: &[&str], is_unwanted: &dyn Fn(&str) -> bool) {
        if let Some(object) = self.object(path) {
            properties(&object, is_unwanted).into_iter().for_each(CstObjectProp::remove);
        }
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}
