//! Where screenshots are kept: the data folder, or a bucket of an S3-compatible service.

use std::time::Duration;

use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt, PutPayload, RetryConfig};
use url::Url;

use crate::{Error, Result};

/// An empty object, by which a server knows the store that the first one used.
pub(crate) const MARK: &str = "cuecast-pictures";
pub(crate) const REQUESTS_AT_A_TIME: usize = 8;

#[derive(Clone)]
pub struct Bucket {
    /// `s3://BUCKET`, or `s3://BUCKET/PREFIX`.
    pub url: String,
    /// By the names of AWS's environment variables, such as `AWS_ENDPOINT`. Other names are passed over.
    pub settings: Vec<(String, String)>,
}

impl Bucket {
    pub(crate) fn open(&self) -> Result<Box<dyn ObjectStore>> {
        let malformed = || {
            Error::Storage(
                "The screenshots' URL is not of the form s3://BUCKET/PREFIX. The service's address goes in \
                 AWS_ENDPOINT, and its keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
                    .into(),
            )
        };
        let url = Url::parse(&self.url).map_err(|_| malformed())?;
        let is_plain = url.scheme() == "s3" && url.query().is_none() && !self.url.contains('@');
        let name = url.host_str().filter(|_| is_plain && url.port().is_none()).ok_or_else(malformed)?;
        let prefix = Path::from_url_path(url.path()).map_err(|_| malformed())?;
        // Otherwise even one object is deleted by a bulk request, which Alibaba OSS refuses.
        let mut builder = AmazonS3Builder::new().with_disable_bulk_delete(true);
        for (name, value) in &self.settings {
            if let Ok(key) = name.to_ascii_lowercase().parse() {
                builder = builder.with_config(key, value);
            }
        }
        // A runner or a person is waiting, and a runner tries again by itself.
        let retry =
            RetryConfig { max_retries: 3, retry_timeout: Duration::from_secs(10), ..RetryConfig::default() };
        Ok(Box::new(PrefixStore::new(builder.with_bucket_name(name).with_retry(retry).build()?, prefix)))
    }
}

pub(crate) fn open_folder(path: &std::path::Path) -> Result<Box<dyn ObjectStore>> {
    Ok(Box::new(LocalFileSystem::new_with_prefix(path)?.with_fsync(true).with_automatic_cleanup(true)))
}

/// Of reading an object. S3 answers 403 for a missing one, unless the caller may list the bucket.
pub(crate) fn is_absent(error: &object_store::Error) -> bool {
    matches!(error, object_store::Error::NotFound { .. } | object_store::Error::PermissionDenied { .. })
}

/// Also proves that the store can be written to.
pub(crate) async fn mark(store: &dyn ObjectStore) -> Result<()> {
    store.put(&MARK.into(), PutPayload::new()).await?;
    Ok(())
}

/// A server with a store of its own would not find the others' screenshots, nor delete those that show a secret.
pub(crate) async fn check_mark(store: &dyn ObjectStore) -> Result<()> {
    match store.head(&MARK.into()).await {
        Err(object_store::Error::NotFound { .. }) => Err(Error::Storage(format!(
            "This database's screenshots are kept somewhere else. Give every server the same --pictures-url. To move \
             them, copy all of the old store, with its empty file {MARK}."
        ))),
        found => Ok(found.map(drop)?),
    }
}
