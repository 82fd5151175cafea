//! Include files that the build put beside the page, such as LLVM's `.td` headers.

use crate::fetch;
use futures_util::future::join_all;
use opscope_core::analysis::Files;

/// Only paths in the index are requested, so the names in a user's text never reach the server.
#[derive(Default)]
pub struct HostedFiles {
    /// The hosted paths that have not been fetched yet, once the index has been.
    unfetched: Option<Vec<String>>,
}

impl HostedFiles {
    /// Those of `paths` that are hosted and new.
    pub async fn fetch(&mut self, paths: &[String]) -> Files {
        if self.unfetched.is_none() && !paths.is_empty() {
            self.unfetched =
                fetch::text("include/index.txt").await.map(|index| index.lines().map(String::from).collect());
        }
        let Some(unfetched) = &mut self.unfetched else { return Files::new() };
        let downloads = unfetched.iter().filter(|path| paths.contains(path)).map(|path| async move {
            fetch::text(&format!("include/{path}")).await.map(|text| (path.clone(), text.into()))
        });
        let mut fetched = Files::new();
        fetched.extend(join_all(downloads).await.into_iter().flatten());
        unfetched.retain(|path| !fetched.contains_key(path));
        fetched
    }
}
