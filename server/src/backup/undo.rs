//! What a restore has added outside its transaction, so that one which fails can take it all back.

use std::fs;
use std::path::PathBuf;

use futures::{StreamExt, stream};
use object_store::ObjectStoreExt;
use object_store::path::Path;

use crate::bucket;
use crate::config::Config;

pub(super) struct Undo {
    /// Innermost first.
    new_folders: Vec<PathBuf>,
    new_database: Option<PathBuf>,
    pub new_key: Option<PathBuf>,
    /// Never one that was there before, since the store may be that of the server which was backed up.
    pub new_objects: Vec<Path>,
}

impl Undo {
    pub fn before_changing(config: &Config) -> Self {
        let absent = config.screenshots_folder();
        let absent =
            absent.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
        Self {
            new_folders: absent.map(PathBuf::from).collect(),
            new_database: config.sqlite_file().filter(|file| !file.exists()),
            new_key: None,
            new_objects: Vec::new(),
        }
    }

    /// Call it once the database is closed. It removes no folder or database that has anything in it.
    pub async fn apply(self, config: &Config) {
        if let Ok(store) = config.screenshot_store() {
            let deleting = stream::iter(&self.new_objects).map(|path| store.delete(path));
            let outcomes: Vec<_> = deleting.buffer_unordered(bucket::REQUESTS_AT_A_TIME).collect().await;
            let is_left =
                |error: &object_store::Error| !matches!(error, object_store::Error::NotFound { .. });
            if let Some(error) = outcomes.into_iter().filter_map(Result::err).find(is_left) {
                tracing::warn!(
                    "Some of the screenshots that were restored may be left in the store. {error}"
                );
            }
        }
        // A write that failed leaves the folders that were made for it.
        for path in &self.new_objects {
            let file = config.screenshots_folder().join(path.as_ref());
            file.ancestors()
                .skip(1)
                .take(path.parts().count() - 1)
                .for_each(|folder| drop(fs::remove_dir(folder)));
        }
        let empty_database = self.new_database.filter(|file| file.metadata().is_ok_and(|it| it.len() == 0));
        self.new_key.iter().chain(&empty_database).for_each(|file| drop(fs::remove_file(file)));
        self.new_folders.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}
