//! `op`: picks the one form that fits the stack, and writes it.

use super::{
    Effect, Emitter, Error, Outcome,
    choose::{self, Match, Piece},
    mark::NO_VIDEO_SELECTOR,
};
use crate::ptx::{
    abridged,
    check::explain_mnemonic,
    isa::{Form, Kind, Need},
    listed,
    syntax::Selector,
};
use alloc::{format, string::String, sync::Arc, vec::Vec};

/// How many signatures an error lists.
const MOST_FORMS: usize = 4;

impl Emitter {
    /// Pops an instruction's operands, the last one on top, and pushes its results.
    ///
    /// The mnemonic is as in PTX, but its types may be left out from the right: `add`, `setp.lt`, `cvt.rn.f32`.
    /// They are filled in from the signature that fits the operands.
    pub fn op(&mut self, mnemonic: &str) -> Outcome {
        self.op_with(mnemonic, Effect::default())
    }

    /// As [`op`](Self::op), for an instruction whose number of operands or results has to be said.
    pub fn op_with(&mut self, mnemonic: &str, effect: Effect) -> Outcome {
        self.building()?;
        let forms = self.forms(mnemonic)?;
        self.require(!matches!(effect.selector, Selector::Component(_)), || NO_VIDEO_SELECTOR.into())?;
        let fitting = forms.iter().filter_map(|form| choose::fit(form, &self.stack, effect));
        let (version, target) = self.header();
        let (allowed, barred): (Vec<_>, Vec<_>) =
            fitting.partition(|found| found.form.gates.iter().all(|gate| gate.limit.allows(version, target)));
        if allowed.is_empty() {
            return Err(self.no_fit(mnemonic, &forms, barred.iter().min_by_key(|found| found.cost)));
        }
        let chosen = self.only_best(mnemonic, allowed)?;
        self.check_room(chosen.pushes.saturating_sub(chosen.pops))?;
        self.needed_version = self.needed_version.max(chosen.form.version());
        self.write(chosen, effect.selector)
    }

    fn forms(&mut self, mnemonic: &str) -> Outcome<Arc<[Form]>> {
        if let Some(known) = self.candidates.get(mnemonic) {
            return Ok(known.clone());
        }
        let forms: Arc<[Form]> = choose::candidates(mnemonic).into();
        if forms.is_empty() {
            let (message, notes) = explain_mnemonic(mnemonic);
            return Err(Error { notes, ..self.error(message) });
        }
        self.candidates.insert(mnemonic.into(), forms.clone());
        Ok(forms)
    }

    fn only_best<'a>(&self, mnemonic: &str, mut matches: Vec<Match<'a>>) -> Outcome<Match<'a>> {
        let mut pops: Vec<_> = matches.iter().map(|found| found.pops).collect();
        pops.sort_unstable();
        pops.dedup();
        self.require(pops.len() == 1, || {
            format!(
                "`{mnemonic}` could pop {}; say how many, as in `op {mnemonic} {}`",
                listed(&pops, "", "or"),
                pops[0]
            )
        })?;
        let rank = |found: &Match| (found.pushes, found.cost);
        let best = matches.iter().map(rank).min();
        matches.retain(|found| Some(rank(found)) == best);
        let mut spellings: Vec<_> = matches.iter().map(|found| found.form.mnemonic()).collect();
        spellings.sort_unstable();
        spellings.dedup();
        self.require(spellings.len() == 1, || {
            format!("`{mnemonic}` could be {}; write the type", listed(&spellings, "", "or"))
        })?;
        Ok(matches.swap_remove(0))
    }

    fn no_fit(&self, mnemonic: &str, forms: &[Form], barred: Option<&Match>) -> Error {
        let least = forms.iter().map(choose::least_pops).min().unwrap_or_default();
        let (mnemonic, (version, target)) = (abridged(mnemonic), self.header());
        let mut error = self.error(match self.stack.len() {
            0 if least > 0 => format!("`{mnemonic}` pops {least}, but the stack is empty"),
            depth if depth < least => format!("`{mnemonic}` pops {least}, but the stack has only {depth}"),
            _ => format!("no form of `{mnemonic}` for `{target}` takes the values on top of the stack"),
        });
        error.notes = forms.iter().map(|form| format!("one form is `{}`", form.signature)).collect();
        error.notes.dedup();
        error.notes.truncate(MOST_FORMS);
        if let Some(Match { form, .. }) = barred {
            let note = format!(
                "`{}` would fit, but it is for {}, not PTX {version}, {target}",
                form.mnemonic(),
                form.requirement()
            );
            error.notes.insert(0, note);
        }
        error
    }

    fn write(&mut self, Match { form, pieces, pops, .. }: Match, selector: Selector) -> Outcome {
        let kernel = self.building()?;
        let (mut pieces, mut results) = (pieces.into_iter(), Vec::new());
        let mut leaf = |need: &Need| match pieces.next() {
            Some(Piece::Results(types)) => {
                let first = results.len();
                results.extend(types.into_iter().map(|ty| kernel.fresh(ty)));
                choose::enclosed(
                    need,
                    &results[first..].iter().map(|value| format!("{}{selector}", value.text)).collect::<Vec<_>>(),
                )
            }
            Some(Piece::Text(text)) => text,
            None => String::new(),
        };
        let operand = |need: &Need| {
            let parts: Vec<_> = need.leaves().iter().map(&mut leaf).collect();
            if need.kind == Kind::Indexed { format!("[{}]", parts.join(", ")) } else { parts.join("|") }
        };
        let operands = form.operands.iter().map(operand).collect::<Vec<_>>().join(", ");
        kernel.guarded(format_args!("{}{}{operands}", form.mnemonic(), if operands.is_empty() { "" } else { " " }));
        self.stack.truncate(self.stack.len() - pops);
        self.stack.extend(results);
        Ok(())
    }
}
