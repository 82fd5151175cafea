//! `opscope tgsi render`.

use super::Input;
use crate::{
    failure::{Failure, Outcome},
    input, output,
    report::{self, or_report},
    run::{RunOptions, job::JobOption},
};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use opscope_core::{
    kernel::{
        raster::{MAX_PICTURE_SIDE, Mesh, Picture},
        texture::{MAX_TEXTURE_BYTES, Sampler},
    },
    tgsi::{
        Stage,
        run::{Choices, Drawing, Pipeline, Setting, Source, Work},
    },
};
use std::{
    io::{self, IsTerminal},
    num::NonZero,
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
#[command(mut_arg("job", |job| job.help("A JSON file with the picture's data; what it leaves out gets a default")))]
pub struct Render {
    #[command(flatten)]
    input: Input,

    /// The PNG file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The size of the picture, such as 640x480 or 256 [default: 512]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    size: Option<[u32; 2]>,

    /// What a vertex shader draws [default: a cube if it has a matrix, else a triangle]
    #[arg(long, value_parser = PossibleValuesParser::new(Mesh::ALL.map(|(_, name)| name)).try_map(mesh))]
    mesh: Option<Mesh>,

    /// The time, for the constants that follow it
    #[arg(long, value_name = "SECONDS", default_value_t = 1.0)]
    time: f32,

    /// A PNG file for the first texture; give it again for each further one
    #[arg(long, value_name = "FILE")]
    texture: Vec<PathBuf>,

    #[command(flatten)]
    job: JobOption,

    #[command(flatten)]
    options: RunOptions,
}

impl Render {
    pub fn run(self) -> Outcome {
        if self.output.is_none() && io::stdout().is_terminal() {
            return Err(Failure::Usage("a PNG file cannot go to a terminal: give `--output FILE`".into()));
        }
        let (source, number) = (self.input.read()?, self.input.shader.map_or(1, NonZero::get));
        let pipeline = or_report(&source, Pipeline::open(&source.text, self.input.dialect, number))?;
        report::diagnostics(&source, pipeline.warnings())?;
        let (job, mut choices) = (self.job.read()?, self.choices(&pipeline)?);
        job.with(|root| Pipeline::read_mesh(&root, &mut choices))?;
        let mut scene = or_report(&source, pipeline.scene(&choices))?;
        job.with(|root| pipeline.read_job(&root, &mut scene))?;
        scene.size = self.size.unwrap_or(scene.size);
        let Work::Picture(mut drawing) = or_report(&source, pipeline.work(scene))? else {
            return Err(Failure::Input("a compute shader draws nothing: use `opscope tgsi run`".into()));
        };
        drawing.set_time(self.time);
        let vertices = match drawing.vertex_task() {
            Some(task) => self.options.launch(&source, task.kernel(), task.launch(), &|it| task.describe(it))?,
            None => Vec::new(),
        };
        let frame = drawing.frame(&vertices);
        let describe = |invocation: &_| Drawing::describe(&frame, invocation);
        let fragments = self.options.launch(&source, drawing.kernel(), drawing.launch(&frame), &describe)?;
        write_png(self.output.as_deref(), &drawing.picture(&frame, &fragments))
    }

    fn choices(&self, pipeline: &Pipeline) -> Outcome<Choices> {
        let (inputs, mut choices) = (pipeline.inputs(), Choices::new());
        let mut textures = inputs.iter().filter(|input| matches!(input.default, Setting::Texture(..)));
        for path in &self.texture {
            let unused = || Failure::Input(format!("the shaders have no texture left for {}", path.display()));
            let id = textures.next().ok_or_else(unused)?.id.clone();
            choices.insert(id, Setting::Texture(Source::Picture(read_png(path)?), Sampler::default()));
        }
        if let Some(mesh) = self.mesh.map(Setting::Mesh) {
            let input = inputs.iter().find(|input| input.stage == Stage::Vertex && input.accepts(&mesh));
            let input = input.ok_or(Failure::Input("`--mesh` needs a vertex shader, and the text has none".into()))?;
            choices.insert(input.id.clone(), mesh);
        }
        Ok(choices)
    }
}

fn mesh(name: String) -> Result<Mesh, &'static str> {
    Mesh::ALL.into_iter().find_map(|(mesh, known)| (known == name).then_some(mesh)).ok_or("no such mesh")
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let sides = <[&str; 2]>::from(text.split_once(['x', 'X']).unwrap_or((text, text)));
    match sides.map(|side| side.parse().ok().filter(|side| (1..=MAX_PICTURE_SIDE).contains(side))) {
        [Some(width), Some(height)] => Ok([width, height]),
        _ => Err(format!("expected WIDTHxHEIGHT, each from 1 to {MAX_PICTURE_SIDE}")),
    }
}

fn read_png(path: &Path) -> Outcome<Picture> {
    let failed = |reason: String| Failure::Input(format!("cannot read {}: {reason}", path.display()));
    let mut decoder = png::Decoder::new(io::Cursor::new(input::read_bytes(path)?));
    decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
    let mut reader = decoder.read_info().map_err(|error| failed(error.to_string()))?;
    let length = reader.output_buffer_size().filter(|&length| length as u64 <= MAX_TEXTURE_BYTES);
    let mut rgba = vec![0; length.ok_or_else(|| failed(format!("it is over {} MiB", MAX_TEXTURE_BYTES >> 20)))?];
    let frame = reader.next_frame(&mut rgba).map_err(|error| failed(error.to_string()))?;
    rgba.truncate(frame.buffer_size());
    if frame.color_type == png::ColorType::GrayscaleAlpha {
        rgba = rgba.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect();
    }
    Ok(Picture { width: frame.width, height: frame.height, rgba })
}

fn write_png(path: Option<&Path>, picture: &Picture) -> Outcome {
    output::write(path, |out| {
        let mut encoder = png::Encoder::new(out, picture.width, picture.height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&picture.rgba)?;
        Ok(writer.finish()?)
    })
}
