//! The fields for which Chrome offers no trusted input: selects, pickers and uploads.

use std::cell::Cell;

use cuecast_elements::text::normalise;
use cuecast_elements::{Field, FieldKind, Purpose, SelectOption};
use cuecast_protocol::{
    Candidate, Failure, FailureKind, Query, Selector, Target, Template, Text, UploadFile, text,
};

use super::find::Lookup;
use super::{Found, StepRun, search};
use crate::host::{Button, Host, OfferedFile};
use crate::page::AttemptError;
use crate::page::probe::{AttachFiles, ChooseOption, SetValue};

const MAX_LISTED_OPTIONS: usize = 5;

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn select(&self, target: &Target, option: &Template) -> Result<(), Failure> {
        let label = self.page.expand(option)?;
        let lookup = self.lookup(target, 0)?;
        let attempt = async || {
            let found = self.find_operable(&lookup).await?;
            let is_operable = |field: &&Field| !field.is_replaced || self.recording().is_none();
            let Some(field) = found.field_of(&[FieldKind::Select]).filter(is_operable) else {
                return self.open_widget(&lookup, &found, &label).await.map(|()| None);
            };
            let option = self.option_labelled(&field.options, &label)?.handle;
            let spot = self.aim_enabled(&found).await?;
            self.note(&lookup, &found, Purpose::Itself).await?;
            let request =
                ChooseOption { handle: field.handle, guarded_texts: &found.control.guarded_texts, option };
            self.set_by_script(&found.frame, request).await?;
            self.log(text!("log-chose", element = &found.control.description));
            Ok(Some(spot))
        };
        match self.until(text!("awaited-option", option = option, target = target), attempt).await? {
            Some(spot) => self.settle_and_show(spot.rect).await,
            None => self.settle().await,
        }
    }

    /// A select that is no `<select>` is operated as a person would: this click opens it, and the recording
    /// follows with a click on the option.
    async fn open_widget(&self, lookup: &Lookup<'_>, found: &Found, label: &str) -> Result<(), AttemptError> {
        if self.recording().is_none() {
            return Err(found.unfit(text!("wanted-select")));
        }
        let option = Query { selector: Selector::Text(label.to_owned()), has_text: None, within: None };
        let already_shown = search(self.page, &option).await?.ids().collect();
        self.click_on(lookup, found, Button::Left, 1).await?;
        self.trace().notes.opened_widget = Some(already_shown);
        Ok(())
    }

    fn option_labelled<'o>(
        &self,
        options: &'o [SelectOption],
        label: &str,
    ) -> Result<&'o SelectOption, AttemptError> {
        let mut matches: Vec<_> = options.iter().filter(|option| option.label == label).collect();
        if matches.is_empty() {
            matches = options.iter().filter(|option| normalise(&option.label) == normalise(label)).collect();
        }
        let (kind, finding) = match matches.as_slice() {
            [option] if option.enabled => return Ok(option),
            [_] => (FailureKind::NotActionable, text!("found-option-disabled")),
            [] => (FailureKind::NotFound, text!("found-no-option")),
            several => (FailureKind::Ambiguous, text!("found-options", count = several.len())),
        };
        let labels = options.iter().take(MAX_LISTED_OPTIONS).map(|option| self.excerpt(&option.label));
        let listed = labels.map(|label| Candidate::new(text!("candidate-option", label = label), None));
        Err(AttemptError::retry_among(listed.collect(), kind, finding))
    }

    pub(super) async fn set_picker(
        &self,
        found: &Found,
        field: &Field,
        value: &str,
    ) -> Result<(), AttemptError> {
        if field.read_only {
            return Err(AttemptError::not_actionable(text!("found-read-only")));
        }
        let request = SetValue { handle: field.handle, guarded_texts: &found.control.guarded_texts, value };
        if self.set_by_script(&found.frame, request).await? {
            return Ok(());
        }
        Err(AttemptError::invalid(text!("failed-bad-picker-value", element = &found.control.description)))
    }

    pub(super) async fn upload(&self, target: &Target, files: &[UploadFile]) -> Result<(), Failure> {
        let files: Vec<_> = files.iter().map(offer).collect();
        let lookup = self.lookup(target, 0)?;
        let expecting = Cell::new(None);
        let attempt = async || {
            let found = self.find_operable(&lookup).await?;
            match found.field_of(&[FieldKind::File]) {
                Some(field) => self.attach(&lookup, &found, field, &files).await.map(|()| false),
                None => {
                    let tab = found.frame.document.tab;
                    if expecting.replace(Some(tab)) != Some(tab) {
                        self.page.host.expect_file_chooser(tab, true).await;
                    }
                    self.click_on(&lookup, &found, Button::Left, 1).await.map(|()| true)
                }
            }
        };
        let outcome = match self.until(target, attempt).await {
            Ok(true) => self.answer_chooser(target, &files).await,
            outcome => outcome.map(drop),
        };
        if let Some(tab) = expecting.get() {
            self.page.host.expect_file_chooser(tab, false).await;
        }
        outcome?;
        self.log(text!("log-attached", files = Text::join("join-comma", files.iter().map(|file| file.name))));
        self.settle().await
    }

    async fn attach(
        &self,
        lookup: &Lookup<'_>,
        found: &Found,
        field: &Field,
        files: &[OfferedFile<'_>],
    ) -> Result<(), AttemptError> {
        self.aim_and_show(found).await?;
        self.note(lookup, found, Purpose::Itself).await?;
        let request =
            AttachFiles { handle: field.handle, guarded_texts: &found.control.guarded_texts, files };
        if self.set_by_script(&found.frame, request).await? { Ok(()) } else { Err(too_many_files().into()) }
    }

    async fn answer_chooser(&self, target: &Target, files: &[OfferedFile<'_>]) -> Result<(), Failure> {
        let opened = async || {
            self.page
                .activity()
                .step
                .file_chooser
                .take()
                .ok_or_else(|| AttemptError::not_actionable(text!("found-none-opened")))
        };
        let chooser = self.until(text!("awaited-chooser", target = target), opened).await?;
        if files.len() > 1 && !chooser.multiple {
            return Err(too_many_files());
        }
        self.begin_input().await?;
        Ok(self.page.host.answer_file_chooser(&chooser, files).await?)
    }
}

fn offer(file: &UploadFile) -> OfferedFile<'_> {
    let media_type = mime_guess::from_path(&file.name).first_raw().unwrap_or_default();
    OfferedFile { name: &file.name, media_type, base64: &file.base64 }
}

fn too_many_files() -> Failure {
    Failure::new(FailureKind::NotActionable, text!("failed-too-many-files"))
}
