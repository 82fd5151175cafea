//! The shaders of a TGSI text, and the form for the inputs that they declare.

use super::{
    data,
    form::{FILE, Form},
    limits::SHOWN_INPUTS,
    numbers::Item,
    work::{Compute, Runnable, Sheet, Work},
};
use opscope_core::{
    analysis::Block,
    kernel::{
        Buffer, Format, Kernel, Launch,
        raster::{Attribute, Mesh, Picture},
        texture::{Filter, MipFilter, Pattern, Sampler, Wrap},
    },
    source::Diagnostics,
    tgsi::{
        Dialect, Stage, Vocabulary,
        run::{self, Choices, Fill, Input, Matrix, Pipeline, Setting, Source, Task},
    },
};

const SIDES: [(u32, &str); 6] = [(16, "16"), (64, "64"), (128, "128"), (256, "256"), (512, "512"), (1024, "1024")];
const DEFAULT_SIDE: u32 = 512;

pub fn open(text: &str, form: &mut Form) -> Result<Box<dyn Runnable>, Diagnostics> {
    let dialect = form.get("dialect").and_then(Dialect::from_name).unwrap_or_default();
    let shader = form.get("shader").and_then(|number| number.parse().ok());
    // A number that the text no longer has means the first, as it does above the editor.
    let count = opscope_core::tgsi::find(text).len();
    let shader = shader.filter(|number| (1..=count).contains(number)).unwrap_or(1);
    Ok(Box::new(Pipeline::open(text, dialect, shader)?))
}

impl Runnable for Pipeline {
    fn warnings(&self) -> Diagnostics {
        self.warnings().clone()
    }

    fn configure(&self, form: &mut Form) -> Result<Work, Diagnostics> {
        let has_stage = |stage| self.programs().any(|program| program.stage() == stage);
        let side =
            (!has_stage(Stage::Compute)).then(|| form.select_named("size", "Pixels a side", &SIDES, DEFAULT_SIDE));
        let inputs = self.inputs();
        let is_long = inputs.len() > SHOWN_INPUTS;
        let wanted = is_long.then(|| form.field("find", "Find an input", "", |text| Ok(text.to_ascii_uppercase())));
        let (mut choices, mut mesh, mut stage, mut found) = (Choices::new(), Mesh::default(), None, 0);
        for input in &inputs {
            let is_wanted = wanted.as_ref().is_none_or(|wanted| input.id.contains(wanted));
            found += usize::from(is_wanted);
            let is_shown = is_wanted && found <= SHOWN_INPUTS;
            if is_shown && self.programs().count() > 1 && stage.replace(input.stage) != Some(input.stage) {
                form.add(Block::Heading(format!("`{}`", input.stage.name())));
            }
            let setting = form.row(is_shown, |form| read(form, input, mesh));
            if let Setting::Mesh(chosen) = setting {
                mesh = chosen;
            }
            choices.insert(input.id.clone(), setting);
        }
        if found > SHOWN_INPUTS {
            form.add(Block::Text(format!("{} more inputs can be found by name.", found - SHOWN_INPUTS)));
        }
        let mut scene = self.scene(&choices)?;
        let (size, has_fragment_shader) = (side.map_or(scene.size, |side| [side; 2]), has_stage(Stage::Fragment));
        scene.size = size;
        Ok(match self.work(scene)? {
            run::Work::Compute(task) => Work::Compute(task),
            run::Work::Picture(drawing) => Work::Picture { drawing, size, has_fragment_shader },
        })
    }
}

fn read(form: &mut Form, input: &Input, mesh: Mesh) -> Setting {
    let (name, label) = (&input.id.replace(' ', "."), &input.name);
    match input.default {
        Setting::Size(size) => Setting::Size(form.size(name, if label == "grid" { "Grid" } else { "Block" }, size)),
        Setting::Mesh(mesh) => Setting::Mesh(form.select_named(name, "Shape", &Mesh::ALL, mesh)),
        Setting::Matrix(default) => Setting::Matrix(matrix(form, name, label, default)),
        Setting::Filled(fill, count) => {
            let (fill, item) = match fill {
                Fill::Zeros => (data::Fill::Zeros, Item::U32),
                Fill::Integers => (data::Fill::Ramp, Item::U32),
                Fill::Floats => (data::Fill::Ramp, Item::F32),
                Fill::RandomBits => (data::Fill::Random, Item::U32),
                Fill::RandomFloats => (data::Fill::Random, Item::F32),
            };
            Setting::Words(words(data::buffer(form, name, label, fill, item, count).1))
        }
        Setting::Texture(ref default, sampler) => {
            let source = source(form, name, label, Some(default), false).unwrap_or(default.clone());
            Setting::Texture(source, self::sampler(form, name, sampler))
        }
        Setting::Image(ref default) => Setting::Image(source(form, name, label, default.as_ref(), true)),
        _ => vector(form, name, input, mesh),
    }
}

fn words(bytes: Vec<u8>) -> Vec<u32> {
    Buffer::new("", bytes).words().collect()
}

/// A constant or an attribute.
fn vector(form: &mut Form, name: &str, input: &Input, mesh: Mesh) -> Setting {
    let typed = |format| match input.default {
        Setting::Vector(words, own) if format == own || format == Format::Bits => Setting::Vector(words, format),
        _ => Setting::Vector([if format == Format::Signed { 1 } else { 1f32.to_bits() }; 4], format),
    };
    let attributes = Attribute::ALL.map(|(attribute, id)| (Setting::Attribute(attribute), id, id));
    let others = [
        (typed(Format::Float), "floats", "floats"),
        (typed(Format::Signed), "integers", "integers"),
        (typed(Format::Bits), "mixed", "floats and integers"),
        (Setting::Time, "time", "the time"),
        (Setting::Resolution, "size", "the picture's size"),
        (Setting::Words(Vec::new()), "vertices", "floats for each vertex"),
    ];
    let options: Vec<_> = attributes.into_iter().chain(others).filter(|option| input.accepts(&option.0)).collect();
    match form.select(name, &input.name, &options, input.default.clone()) {
        Setting::Vector(mut words, format) => {
            let item = Item::new(format, 4);
            for (word, axis) in words.iter_mut().zip(["x", "y", "z", "w"]) {
                let (name, default) = (format!("{name}.{axis}"), u64::from(*word));
                *word = match format {
                    Format::Bits => form.field(&name, axis, &item.text(default), |text| item.parse(text)),
                    _ => form.slider(&name, axis, item, default, if format == Format::Float { 1.0 } else { 16.0 }),
                } as u32;
            }
            Setting::Vector(words, format)
        }
        Setting::Words(_) => {
            let attribute = if let Setting::Attribute(it) = input.default { it } else { Attribute::Position };
            let vertices = 0..mesh.vertex_count();
            let default: Vec<_> =
                vertices.clone().map(|vertex| floats_text(mesh.attribute(attribute, vertex))).collect();
            let parse = |text: &str| Item::F32.parse_repeated(text, 4 * vertices.len());
            form.end_row();
            Setting::Words(words(form.field(&format!("{name}.values"), "Values", &default.join(", "), parse)))
        }
        other => other,
    }
}

fn floats_text(floats: [f32; 4]) -> String {
    floats.map(|float| (float + 0.0).to_string()).join(" ")
}

fn matrix(form: &mut Form, name: &str, label: &str, default: Matrix) -> Matrix {
    let options = [
        (Matrix::Turntable, "turntable", "a turning view"),
        (Matrix::Identity, "identity", "the identity"),
        (Matrix::Rows(Matrix::Identity.rows(0.0)), "rows", "typed rows"),
    ];
    let chosen = form.select(name, label, &options, default);
    let Matrix::Rows(mut rows) = chosen else { return chosen };
    form.end_row();
    for (index, row) in rows.iter_mut().enumerate() {
        let parse = |text: &str| Item::F32.parse_repeated(text, 4);
        let bytes = form.field(&format!("{name}.{index}"), &format!("Row {index}"), &floats_text(*row), parse);
        row.iter_mut().zip(words(bytes)).for_each(|(float, word)| *float = f32::from_bits(word));
    }
    Matrix::Rows(rows)
}

fn source(form: &mut Form, name: &str, label: &str, default: Option<&Source>, can_be_zeros: bool) -> Option<Source> {
    let image = Some(Source::Picture(Picture::default()));
    let patterns = Pattern::ALL.map(|(pattern, id)| (Some(Source::Pattern(pattern)), id, id));
    let zeros = can_be_zeros.then_some((None, "zeros", "zeros"));
    let options: Vec<_> = zeros.into_iter().chain(patterns).chain([(image.clone(), FILE, "your image")]).collect();
    let chosen = form.select(name, label, &options, default.cloned());
    match form.image(name) {
        Some(([width, height], rgba)) => Some(Source::Picture(Picture { width, height, rgba })),
        None if chosen == image => default.cloned(),
        None => chosen,
    }
}

fn sampler(form: &mut Form, name: &str, default: Sampler) -> Sampler {
    const FILTERS: [((Filter, MipFilter), &str); 3] = [
        ((Filter::Nearest, MipFilter::None), "nearest"),
        ((Filter::Linear, MipFilter::None), "linear"),
        ((Filter::Linear, MipFilter::Linear), "trilinear"),
    ];
    const WRAPS: [(Wrap, &str); 4] = [
        (Wrap::Repeat, "repeat"),
        (Wrap::MirrorRepeat, "mirror"),
        (Wrap::ClampToEdge, "edge"),
        (Wrap::ClampToBorder, "border"),
    ];
    let (filter, mip) = form.select_named(&format!("{name}.filter"), "Filter", &FILTERS, (default.min, default.mip));
    let wrap = form.select_named(&format!("{name}.wrap"), "Wrap", &WRAPS, default.wrap);
    Sampler { min: filter, mag: filter, mip, wrap, ..default }
}

impl Compute for Task {
    fn kernel(&self) -> &Kernel {
        self.kernel()
    }

    fn is_animated(&self) -> bool {
        self.is_animated()
    }

    fn launch(&self, seconds: f32) -> Launch {
        let mut task = self.clone();
        task.set_time(seconds);
        Task::launch(&task)
    }

    fn sheets(&self, buffers: &[Buffer]) -> Vec<Sheet> {
        let (results, mut pictures) = (self.results(buffers), self.pictures(buffers));
        let stage = if results.outputs.is_some() { Stage::Vertex } else { Stage::Compute };
        let sheet = |register: String, words: Vec<u32>| {
            let (name, title) = (format!("{}.{register}", stage.name()), format!("`{register}`"));
            Sheet::new(name, title, Item::U32, Buffer::from_words("", words).bytes)
        };
        let output = |(register, words)| {
            let sheet = sheet(format!("{register}"), words);
            Sheet { title: format!("{} of each vertex", sheet.title), is_vectors: true, ..sheet }
        };
        let image = |(unit, words)| Sheet { picture: pictures.remove(&unit), ..sheet(format!("IMAGE[{unit}]"), words) };
        (results.outputs.into_iter().flatten().map(output))
            .chain(results.buffers.into_iter().flatten().map(|(unit, words)| sheet(format!("BUFFER[{unit}]"), words)))
            .chain(results.counters.into_iter().map(|(unit, words)| sheet(format!("HWATOMIC[{unit}]"), words)))
            .chain(results.images.into_iter().map(image))
            .collect()
    }
}
