//! The header, and the choice among directives.

use super::{Fault, Parser, Step};
use crate::{
    ptx::{
        Target, Type, Version, abridged,
        syntax::{Linkage, Name, StatementKind},
    },
    source::{Action, Diagnostic, closest},
};
use alloc::format;

/// The directives that can start a statement.
#[rustfmt::skip]
pub(super) const DIRECTIVES: [&str; 23] = [
    "reg", "param", "local", "shared", "global", "const", "entry", "func", "visible", "extern", "weak", "common",
    "version", "target", "address_size", "pragma", "loc", "file", "section", "alias", "loc_intermediate",
    "metadata_section", "nv_intermediate_source_section",
];

impl Parser<'_> {
    pub(super) fn module_statement(&mut self) -> Step {
        let start = self.lexer.at;
        match self.dotted() {
            "version" => self.version()?,
            "address_size" => self.address_size()?,
            "file" => self.file()?,
            "section" => return self.section(),
            "metadata_section" => return self.braced(Self::metadata_line),
            "nv_intermediate_source_section" => return self.braced(Self::source_section_line),
            "alias" => self.alias()?,
            "" if self.lexer.text[start..].starts_with("@@DWARF") => self.advance_to(self.lexer.line_end()),
            "" => return Err(self.unexpected("a directive (instructions belong in an `.entry` or a `.func`)")),
            _ => return self.common_directive(),
        }
        self.record(start, StatementKind::Directive);
        Ok(())
    }

    pub(super) fn block_directive(&mut self) -> Step {
        let start = self.lexer.at;
        match self.dotted() {
            "loc" | "loc_intermediate" => self.location()?,
            "file" | "section" if self.module.is_excerpt => return self.module_statement(),
            _ => return self.common_directive(),
        }
        self.record(start, StatementKind::Directive);
        Ok(())
    }

    /// A directive that may stand both inside and outside functions.
    fn common_directive(&mut self) -> Step {
        let start = self.lexer.at;
        let linkage = self.linkage();
        match self.dotted() {
            "entry" | "func" => return self.function(start, linkage),
            _ if self.at_variable() => self.variables(linkage)?,
            "pragma" if linkage == Linkage::Internal => self.pragma()?,
            "target" if linkage == Linkage::Internal => self.target()?,
            _ => return Err(self.unknown_directive()),
        }
        self.record(start, StatementKind::Directive);
        Ok(())
    }

    fn unknown_directive(&mut self) -> Fault {
        let word = self.dotted();
        if word.is_empty() {
            return self.unexpected("a variable or a function");
        }
        let span = self.take_dotted();
        if DIRECTIVES.contains(&word) {
            return self.error(span, format!("`.{word}` cannot stand here"));
        }
        if Type::named(word).is_some() {
            return self.error(span, "a variable needs a state space, such as `.reg` or `.global`, before its type");
        }
        let diagnostic = Diagnostic::error(span, format!("there is no directive `.{}`", abridged(word)));
        self.fail(match closest(word, DIRECTIVES) {
            Some(near) => diagnostic.with_fix(format!("write `.{near}`"), Action::replace(span, format!(".{near}"))),
            None => diagnostic,
        })
    }

    fn version(&mut self) -> Step {
        let directive = self.take_dotted();
        let number = self.lexer.at_number().then(|| &self.lexer.text[self.lexer.at..self.lexer.number_end()]);
        let version = number.and_then(Version::named).ok_or_else(|| self.unexpected("a version, such as `8.5`"))?;
        let span = self.take(self.lexer.number_end());
        if !self.module.statements.is_empty() {
            self.error(directive, "`.version` comes once, as the first directive of a module");
        }
        self.module.header.version.get_or_insert((version, span));
        Ok(())
    }

    fn target(&mut self) -> Step {
        let directive = self.take_dotted();
        let header = &self.module.header;
        if header.target.is_none() && self.module.statements.len() > usize::from(header.version.is_some()) {
            self.error(directive, "`.target` comes right after `.version`");
        }
        self.separated(|parser| {
            let span = parser.name("a target, such as `sm_80`")?;
            let target = Target::named(parser.slice(span));
            let header = &mut parser.module.header;
            match target {
                Some(target) => header.target = header.target.max(Some((target, span))),
                None => header.options.push(span),
            }
            Ok(())
        })
    }

    fn address_size(&mut self) -> Step {
        let directive = self.take_dotted();
        let start = self.lexer.at;
        let bits = self.integer("32 or 64")?;
        let previous = self.module.statements.last().map(|statement| self.slice(statement.span));
        if previous.is_some_and(|previous| !previous.starts_with(".target") && !previous.starts_with(".version")) {
            self.error(directive, "`.address_size` comes once, right after `.target`");
        }
        self.module.header.address_size = Some((bits, self.since(start)));
        Ok(())
    }

    pub(super) fn pragma(&mut self) -> Step {
        self.take_dotted();
        self.separated(|parser| parser.string().map(drop))?;
        self.expect(b';')
    }

    fn alias(&mut self) -> Step {
        let function = |parser: &mut Self| {
            let span = parser.name("a function")?;
            match parser.look_up(span) {
                Name::Function(id) if !parser.module[id].is_kernel => Ok((span, id)),
                _ => Err(parser.error(span, "`.alias` takes two functions that are declared above it")),
            }
        };
        self.take_dotted();
        let (span, alias) = function(self)?;
        self.expect(b',')?;
        let (original_span, original) = function(self)?;
        if alias == original || self.module[self.module.definition(alias)].body.is_some() {
            return Err(self.error(span, "an alias cannot have a body of its own"));
        }
        if matches!(self.module[original].linkage, Linkage::Weak | Linkage::Extern) {
            return Err(self.error(original_span, "a function that is `.weak` or `.extern` cannot have an alias"));
        }
        self.module.functions[alias.0 as usize].definition = Some(self.module.definition(original));
        self.expect(b';')
    }
}
