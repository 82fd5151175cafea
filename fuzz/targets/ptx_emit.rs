//! Steps for the emitter: a module that it writes passes the checker, and leads back to the steps.

#![no_main]

use opscope_core::{
    analysis::{Input, Settings},
    ptx::{self, Pasted, emit},
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let settings = Settings::from([("mode".into(), "emitter".into())]);
    opscope_fuzz::exercise(ptx::LANGUAGE, &Input { text: text.into(), settings: settings.clone(), ..Input::default() });

    // Few mutations leave every step sound, so the steps that fail are taken out.
    let mut text = text.to_owned();
    for _ in 0..8 {
        let script = emit::run(&text);
        assert_eq!(script.value.module.is_none(), script.diagnostics.has_errors());
        if let Some(module) = script.value.module {
            assert_eq!(*ptx::check(&module).diagnostics, [], "{module}");
            let pasted = Pasted::read(&text, &settings).expect("the steps are sound");
            for instruction in &pasted.module().instructions {
                assert!(script.value.steps.iter().any(|step| step.span == pasted.outer(instruction.span)));
            }
            break;
        }
        let failed = script.value.steps.iter().find(|step| step.stack.is_none());
        let Some(failed) = failed else { break };
        text.replace_range(failed.span.range(), "");
    }
});
