//! The Result tab: the picture or the buffers, beside the inputs.

use super::{buttons, command, errors, halt, image, pickable, printed, problems, sheet};
use crate::run::{
    form::{Form, key},
    numbers::Item,
    runner::{RESET, Runner, wants_checks},
    work::{Output, Reading, Work},
};
use opscope_core::{
    analysis::{Arrangement, Block, Button, Cell, Image, Settings, Table, TableRow},
    kernel::{Format, raster::Picture},
    source::Action,
};

pub fn view(runner: &Runner) -> Vec<Block> {
    let (work, output) = match (&runner.work.value, &runner.output.last) {
        (Err(why), _) => {
            let picture = runner.output.value().and_then(|output| output.picture.as_ref());
            return picture.map(faded).into_iter().chain(errors(runner, why)).collect();
        }
        _ if runner.halt.is_some() && !runner.output.is_fresh => return halt(runner, "The run"),
        (_, None) => return Vec::new(),
        (_, Some(Err(why))) => return errors(runner, why),
        (Ok(work), Some(Ok(output))) => (work, output),
    };
    let Output { picture, sheets, faults, .. } = output;
    let mut blocks = Vec::from_iter(picture.as_ref().map(|picture| Block::Image(pickable(picture, runner.pixel()))));
    blocks.extend(problems(runner, "The run ended early", faults.iter()));
    let warnings = runner.source.value.as_ref().map(|source| source.warnings()).unwrap_or_default();
    blocks.extend(problems(runner, "The shaders do not match", warnings.iter()));
    if faults.is_empty() && wants_checks(&mut Form::new(&runner.settings)) {
        blocks.extend(problems(
            runner,
            "The check found",
            runner.findings.value().into_iter().flat_map(|it| it.iter()),
        ));
    }
    blocks.extend(halt(runner, "The check"));
    match (runner.pixel(), runner.reading.value(), picture) {
        (Some(_), Some(reading), Some(picture)) => blocks.extend(pixel(runner, work, reading, picture)),
        (None, _, Some(_)) => blocks.push(Block::Text("Click a pixel to read its value or to debug it.".into())),
        (_, _, None) if sheets.is_empty() && output.printed.is_empty() && faults.is_empty() => {
            blocks.push(Block::Text("It ran to its end. It has no buffers to show.".into()));
        }
        _ => {}
    }
    blocks.extend(printed(&output.printed));
    blocks.extend(sheet::all(&runner.settings, sheets));
    blocks
}

pub fn inputs(runner: &Runner) -> Vec<Block> {
    let work = runner.work.value.as_ref().ok();
    if work.is_none() && runner.inputs().next().is_none() {
        return Vec::new();
    }
    let mut blocks = vec![Block::Heading("Inputs".into())];
    if runner.playing.is_some() || work.is_some_and(|work| work.is_animated()) {
        let playing = runner.playing.map(|_| Settings::from([(key("time"), format!("{:.2}", runner.seconds))]));
        let mut form = Form::new(playing.as_ref().unwrap_or(&runner.settings));
        form.slider("time", "Time in seconds", Item::F32, 0, 20.0);
        blocks.extend(form.into_blocks());
    }
    blocks.extend(runner.inputs());
    let mut form = Form::new(&runner.settings);
    if work.is_some_and(|work| matches!(**work, Work::Compute(_))) {
        wants_checks(&mut form);
    }
    form.add(buttons("Inputs", Arrangement::Row, [Button::new("Reset inputs", command(RESET))]));
    blocks.extend(form.into_blocks());
    blocks
}

/// The last picture stays, so that the view does not jump while a line is half typed.
fn faded(picture: &Picture) -> Block {
    let mut image = Image { label: "The last picture that could be drawn".into(), ..image(picture) };
    image.rgba.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha /= 3);
    Block::Image(image)
}

fn pixel(runner: &Runner, work: &Work, reading: &Reading, picture: &Picture) -> Vec<Block> {
    let Reading { pixel: [x, y], fragments, findings } = reading;
    let has_fragment_shader = matches!(work, Work::Picture { has_fragment_shader: true, .. });
    let mut blocks = vec![Block::Heading(format!("Pixel ({x}, {y})"))];
    let row = |name: String, values: [String; 4]| {
        TableRow::new([name].into_iter().chain(values).map(Cell::Code).collect::<Vec<_>>())
    };
    match fragments.first() {
        None if findings.is_empty() => return [blocks, vec![Block::Text("No triangle covers it.".into())]].concat(),
        None => {}
        Some(fragment) if fragment.shaded.is_none() => blocks.push(Block::Text("The shader discarded it.".into())),
        Some(fragment) => {
            let outputs = fragment.outputs.iter().filter(|_| has_fragment_shader).map(|(register, words)| {
                let mixed = Item::new(Format::Bits, 4);
                let item =
                    if words.iter().any(|&word| mixed.looks_like_float(word.into())) { Item::F32 } else { mixed };
                row(register.to_string(), words.map(|word| item.text(word.into())))
            });
            let drawn = picture.rgba.as_chunks::<4>().0.get((y * picture.width + x) as usize);
            let drawn = drawn.map(|bytes| row("drawn".into(), bytes.map(|byte| byte.to_string())));
            blocks.push(Block::Table(Table::new(&["", "x", "y", "z", "w"], outputs.chain(drawn))));
        }
    }
    if has_fragment_shader {
        let debug = Button::new("Debug this pixel", Action::set(key("tab"), "debug"));
        blocks.push(buttons("Pixel", Arrangement::Row, [debug]));
    }
    blocks.extend(problems(runner, "The check of this pixel found", findings.iter()));
    blocks
}
