//! Reading arguments that a model wrote.
//!
//! A refusal names the field by its whole path, and never quotes a value, which could be a password. What can only
//! mean one thing is accepted: null for an absent field, `5` for `"5"`, `"true"` for `true`.

use serde_json::{Map, Value};

use crate::text::{Text, text};
use crate::{Error, Result};

const MAX_TEXT_BYTES: usize = 256 << 10;

/// One value, and where it was found.
pub(crate) struct Field {
    path: String,
    value: Value,
}

/// An object whose fields are taken one by one. Whatever is left at [`Fields::finish`] is refused.
pub(crate) struct Fields {
    path: String,
    unread: Map<String, Value>,
    known: Vec<&'static str>,
}

impl Fields {
    fn at(path: String, mut unread: Map<String, Value>) -> Self {
        unread.retain(|_, value| !value.is_null());
        Self { path, unread, known: Vec::new() }
    }

    pub fn optional<T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(Field) -> Result<T>,
    ) -> Result<Option<T>> {
        self.known.push(name);
        self.unread.remove(name).map(|value| read(Field { path: self.path_to(name), value })).transpose()
    }

    pub fn required<T>(&mut self, name: &'static str, read: impl FnOnce(Field) -> Result<T>) -> Result<T> {
        self.optional(name, read)?.ok_or_else(|| self.refuse_field(name, "is required"))
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn has(&self, name: &str) -> bool {
        self.unread.contains_key(name)
    }

    /// Forgets a field that holds what a model writes when it fills in every field of a schema.
    pub fn ignore_if_blank(&mut self, name: &str) {
        self.ignore_if(name, |value| *value == "" || value.as_array().is_some_and(Vec::is_empty));
    }

    pub fn ignore_if(&mut self, name: &str, means_nothing: impl FnOnce(&Value) -> bool) {
        if self.unread.get(name).is_some_and(means_nothing) {
            self.unread.remove(name);
        }
    }

    pub fn finish(self) -> Result<()> {
        let Some(name) = self.unread.keys().next() else { return Ok(()) };
        let name: String = name.chars().take(40).collect();
        let known = if self.known.is_empty() { "none".to_owned() } else { self.known.join(", ") };
        Err(self.refuse_field(&name, format!("is not expected here. The fields are: {known}")))
    }

    pub fn refuse(&self, problem: impl Into<Text>) -> Error {
        Error::invalid(&self.path, problem)
    }

    pub fn refuse_field(&self, name: &str, problem: impl Into<Text>) -> Error {
        Error::invalid(self.path_to(name), problem)
    }

    fn path_to(&self, name: &str) -> String {
        if self.path.is_empty() { name.to_owned() } else { format!("{}.{name}", self.path) }
    }
}

impl Field {
    pub fn new(path: impl Into<String>, value: Value) -> Self {
        Self { path: path.into(), value }
    }

    pub fn text(self) -> Result<String> {
        self.text_up_to(MAX_TEXT_BYTES)
    }

    pub fn text_up_to(self, max_bytes: usize) -> Result<String> {
        let text = match self.value {
            Value::String(text) => text,
            Value::Number(_) | Value::Bool(_) => self.value.to_string(),
            _ => return Err(Error::invalid(self.path, "must be a string")),
        };
        if text.len() > max_bytes {
            return Err(Error::invalid(self.path, text!("must-be-at-most-bytes", most = max_bytes)));
        }
        Ok(text)
    }

    pub fn flag(self) -> Result<bool> {
        let flag = self.value.as_bool().or_else(|| self.value.as_str()?.trim().to_lowercase().parse().ok());
        flag.ok_or_else(|| Error::invalid(self.path, "must be true or false"))
    }

    pub fn number(self) -> Result<u32> {
        self.number_in(0, u32::MAX)
    }

    pub fn number_in(self, min: u32, max: u32) -> Result<u32> {
        let number = self.value.as_f64().or_else(|| self.value.as_str()?.trim().parse().ok());
        match number
            .filter(|number| number.fract() == 0.0 && (f64::from(min)..=f64::from(max)).contains(number))
        {
            Some(number) => Ok(number as u32),
            None if max == u32::MAX => {
                Err(Error::invalid(self.path, format!("must be a whole number, {min} or more")))
            }
            None => Err(Error::invalid(self.path, format!("must be a whole number from {min} to {max}"))),
        }
    }

    pub fn object<T>(self, read: impl FnOnce(&mut Fields) -> Result<T>) -> Result<T> {
        let Value::Object(map) = self.value else {
            return Err(Error::invalid(self.path, "must be an object"));
        };
        let mut fields = Fields::at(self.path, map);
        let value = read(&mut fields)?;
        fields.finish().map(|()| value)
    }

    pub fn list<T>(self, min: usize, max: usize, read: impl FnMut(Field) -> Result<T>) -> Result<Vec<T>> {
        if !self.value.as_array().is_some_and(|items| (min..=max).contains(&items.len())) {
            return Err(Error::invalid(self.path, format!("must be an array of {min} to {max} items")));
        }
        self.items(read)
    }

    pub fn items<T>(self, read: impl FnMut(Field) -> Result<T>) -> Result<Vec<T>> {
        let Value::Array(items) = self.value else {
            return Err(Error::invalid(self.path, "must be an array"));
        };
        let at = |(index, value)| Field { path: format!("{}[{index}]", self.path), value };
        items.into_iter().enumerate().map(at).map(read).collect()
    }
}
