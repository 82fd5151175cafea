//! The header of a module, and what its version and target allow.

use crate::{
    ptx::{
        Target, Version, abridged,
        isa::{Form, Limit},
        listed,
        syntax::Module,
    },
    source::{Action, Diagnostic, Diagnostics, Severity, Span, TextEdit},
};
use alloc::{format, string::ToString, vec, vec::Vec};

const OPTIONS: [&str; 4] = ["texmode_unified", "texmode_independent", "debug", "map_f64_to_f32"];

/// The version and target of a module. Where its header gives none that exists, anything is allowed.
#[derive(Clone, Debug, Default)]
pub(super) struct Platform {
    pub header: Option<((Version, Span), (Target, Span))>,
    pub has_independent_samplers: bool,
}

impl Platform {
    pub fn passes(&self, limit: &Limit) -> bool {
        self.header.is_none_or(|((version, _), (target, _))| limit.allows(version, target))
    }

    pub fn allows(&self, form: &Form) -> bool {
        form.gates.iter().all(|gate| self.passes(gate.limit))
    }

    pub fn has(&self, (version, target): (Version, u16)) -> bool {
        self.passes(&Limit::Version(version)) && self.passes(&Limit::Target(target))
    }

    /// Says which of these limits keeps `what` out, with a fix that passes them all.
    pub fn diagnose(&self, span: Span, what: &str, limits: &[&Limit]) -> Diagnostic {
        let Some(((version, version_span), (target, target_span))) = self.header else {
            return Diagnostic::error(span, format!("{what} is not available"));
        };
        let (mut needs, mut labels) = (Vec::new(), Vec::new());
        let failing = || limits.iter().filter(|limit| !self.passes(limit));
        if let Some(least) = failing().filter_map(|limit| limit.version()).max() {
            needs.push(format!("`.version {least}` or later"));
            labels.push((version_span, format!("the module is version {version}")));
        }
        let only = failing().find_map(|limit| {
            if let Limit::Only(targets) = limit {
                Some(format!("`.target` {}", listed(targets, "", "or")))
            } else {
                None
            }
        });
        let least =
            failing().filter_map(|limit| if let Limit::Target(least) = limit { Some(least) } else { None }).max();
        if let Some(need) = only.or(least.map(|least| format!("`.target sm_{least}` or later"))) {
            needs.push(need);
            labels.push((target_span, format!("the module is for `{target}`")));
        }
        let message = match failing().find(|limit| matches!(limit, Limit::Until(..))) {
            Some(Limit::Until(last, from)) => {
                labels = vec![(version_span, format!("the module is version {version}"))];
                let from = from.map(|from| format!(" for `{from}` and later")).unwrap_or_default();
                format!("{what} was withdrawn in PTX {last}{from}")
            }
            _ => format!("{what} needs {}", needs.join(" and ")),
        };
        let mut diagnostic = labels
            .into_iter()
            .fold(Diagnostic::error(span, message), |diagnostic, (span, label)| diagnostic.with_label(span, label));
        if let Some((new_version, new_target)) = lowest_header(version, target, limits) {
            let changes = [
                (new_version != version, version_span, ".version", new_version.to_string()),
                (new_target != target, target_span, ".target", new_target.to_string()),
            ];
            let changes = changes.into_iter().filter(|change| change.0);
            let (titles, edits): (Vec<_>, _) = changes
                .map(|(_, span, directive, text)| (format!("`{directive} {text}`"), TextEdit { span, text }))
                .unzip();
            diagnostic = diagnostic.with_fix(format!("write {}", titles.join(" and ")), Action::Edit(edits));
        }
        diagnostic
    }
}

/// The lowest valid header, no older than the given one, that passes all the limits.
fn lowest_header(version: Version, target: Target, limits: &[&Limit]) -> Option<(Version, Target)> {
    Target::all().filter(|&other| other >= target).find_map(|target| {
        let mut versions = Version::all().filter(|&other| other >= version && Some(other) >= target.since());
        Some((versions.find(|&version| limits.iter().all(|limit| limit.allows(version, target)))?, target))
    })
}

pub(super) fn check(text: &str, module: &Module, diagnostics: &mut Diagnostics) -> Platform {
    let header = &module.header;
    let has_option = |option| header.options.iter().any(|span| &text[span.range()] == option);
    let mut platform = Platform { header: None, has_independent_samplers: has_option(OPTIONS[1]) };
    if module.is_excerpt {
        diagnostics.extend(excerpt_notice(module, diagnostics.has_errors()));
        return platform;
    }
    for &span in header.options.iter().filter(|span| !OPTIONS.contains(&&text[span.range()])) {
        let diagnostic =
            Diagnostic::error(span, format!("there is no target or option `{}`", abridged(&text[span.range()])));
        diagnostics.push(
            diagnostic
                .with_note(format!("a target looks like `sm_80`; the options are {}", listed(OPTIONS, "", "and"))),
        );
    }
    let has_section = || {
        module
            .statements
            .iter()
            .any(|statement| [".section", "@@"].iter().any(|start| text[statement.span.range()].starts_with(start)))
    };
    for &span in header.options.iter().take(OPTIONS.len()) {
        let fault = match &text[span.range()] {
            "texmode_independent" if has_option("texmode_unified") => "a module has one texture mode",
            "map_f64_to_f32" if header.target.is_some_and(|(target, _)| target.number >= 13) => {
                "`map_f64_to_f32` is only for targets before `sm_13`"
            }
            "debug" if !has_section() => "a module for debugging needs its debug information, in `.section` directives",
            _ => continue,
        };
        diagnostics.push(Diagnostic::error(span, fault));
    }
    if let Some((_, span)) = header.address_size.filter(|&(bits, _)| bits != 32 && bits != 64) {
        diagnostics.push(Diagnostic::error(span, "`.address_size` is 32 or 64"));
    }
    let (Some(version), Some(target)) = (header.version, header.target) else {
        diagnostics.push(missing_directive(text, module));
        return platform;
    };
    if !version.0.exists() {
        let message = format!("there is no PTX version {}; the latest known is {}", version.0, Version::LATEST);
        diagnostics.push(Diagnostic::error(version.1, message));
    } else if let Some(since) = target.0.since() {
        platform.header = Some((version, target));
        let mut require = |span, what: &str, since| {
            if version.0 < since {
                diagnostics.push(platform.diagnose(span, what, &[&Limit::Version(since)]));
            }
        };
        require(target.1, &format!("`{}`", target.0), since);
        header.address_size.into_iter().for_each(|(_, span)| require(span, "`.address_size`", Version(2, 3)));
    } else {
        let near = Target::all().filter(|&known| known < target.0).last().unwrap_or(Target::plain(10));
        let diagnostic = Diagnostic::error(target.1, format!("there is no target `{}`", target.0));
        diagnostics.push(diagnostic.with_fix(format!("write `{near}`"), Action::replace(target.1, near.to_string())));
    }
    platform
}

fn excerpt_notice(module: &Module, has_errors: bool) -> Option<Diagnostic> {
    let Some(first) = module.instructions.first() else {
        let is_empty = module.statements.is_empty() && !has_errors;
        return is_empty
            .then(|| Diagnostic::error(Span::at(0), "there is no PTX here: a module starts with `.version`"));
    };
    let message = "read as an excerpt: ptxas would need `.version`, `.target` and a function around these lines";
    Some(Diagnostic::new(Severity::Note, first.mnemonic_span, message))
}

fn missing_directive(text: &str, module: &Module) -> Diagnostic {
    let first = module.statements.first().map_or(Span::at(0), |statement| statement.span);
    let start = Span::at(first.start as usize);
    let (version, target) = (format!(".version {}\n", Version::LATEST), ".target sm_80");
    let (span, message, place, lines) = match (module.header.version, module.header.target) {
        (None, None) => (
            start,
            "a module starts with `.version` and `.target`",
            start,
            format!("{version}{target}\n.address_size 64\n\n"),
        ),
        (None, _) => (start, "a module starts with `.version`", start, version),
        (Some((_, span)), _) => {
            let next = crate::ptx::lexer::Lexer::within(text, Span::new(span.end as usize, text.len())).next();
            (
                next.map_or(span, |token| token.span),
                "`.version` must be followed by `.target` and an architecture",
                Span::at(span.end as usize),
                format!("\n{target}"),
            )
        }
    };
    Diagnostic::error(span, message)
        .with_fix(format!("add `{}`", lines.trim().replace('\n', "`, `")), Action::replace(place, lines))
}
