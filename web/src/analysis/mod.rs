//! A language's analysis: it keeps the text, and answers for what is on screen.

mod analyser;
mod hosted;
mod protocol;
mod resident;

pub use protocol::*;
pub use resident::Resident;

use analyser::Analyser;
use hosted::HostedFiles;
use opscope_core::analysis::Language;

/// The whole of a language's worker.
pub fn serve(language: Language) {
    let mut analyser = Analyser::new(language);
    let mut hosted = HostedFiles::default();
    crate::worker::serve(async move |Request { changes, question }| {
        analyser.apply(changes);
        loop {
            let fetched = hosted.fetch(analyser.missing_files()).await;
            if fetched.is_empty() {
                return analyser.answer(question);
            }
            analyser.add_hosted_files(fetched);
        }
    });
}
