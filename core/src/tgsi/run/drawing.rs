//! Draws a picture in two launches: the vertices, and then the fragments that they give.

use super::{
    Job, Program, Register, Task, link,
    lower::{Cell, Plumbing, Slot},
};
use crate::{
    kernel::{
        Buffer, Invocation, Kernel, Launch,
        raster::{Attribute, Frame, Mesh, Picture, Shaded, Vertex},
    },
    source::Diagnostic,
    tgsi::{self, File, PropertyName, Semantic, Stage},
};
use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

/// A mesh with the shaders that draw it.
///
/// Run [`Self::vertex_task`] if there is one, and give its buffers to [`Self::frame`]. Then run [`Self::kernel`] with
/// [`Self::launch`], and give those buffers to [`Self::picture`].
#[derive(Clone, Debug)]
pub struct Drawing {
    vertex: Option<(Program, Task)>,
    fragment: (Program, Task),
    mesh: Mesh,
    size: [u32; 2],
}

/// A run of the fragments of one pixel. Each triangle that covers the pixel is a workgroup of one quad.
#[derive(Clone, Debug)]
pub struct Probe {
    task: Task,
    frame: Frame,
    /// The pixel's place in each workgroup.
    pub lane: u32,
}

/// What one triangle made of a pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct ProbedFragment {
    /// Its workgroup in the probe's launch.
    pub group: u32,
    /// Its colour and depth, unless it was killed.
    pub shaded: Option<Shaded>,
    /// The bits of its outputs.
    pub outputs: Vec<(Register, [u32; 4])>,
}

impl Drawing {
    pub(super) fn new(mut stages: Vec<(Program, Task)>, mesh: Mesh, size: [u32; 2]) -> Result<Self, Diagnostic> {
        let fragment = stages.pop_if(|(program, _)| program.stage() == Stage::Fragment);
        let fragment = match fragment {
            Some(fragment) => fragment,
            None => stand_in(&stages[0].0)?,
        };
        Ok(Self { vertex: stages.pop(), fragment, mesh, size })
    }

    /// Sets the constants that follow the time. The kernels stay the same.
    pub fn set_time(&mut self, seconds: f32) {
        self.vertex.iter_mut().chain([&mut self.fragment]).for_each(|(_, task)| task.set_time(seconds));
    }

    /// Whether [`Self::set_time`] changes anything.
    pub fn is_animated(&self) -> bool {
        self.vertex.iter().chain([&self.fragment]).any(|(_, task)| task.is_animated())
    }

    /// The vertex shader on the vertices of the mesh, which are one workgroup.
    pub fn vertex_task(&self) -> Option<&Task> {
        self.vertex.as_ref().map(|(_, task)| task)
    }

    /// Rasterises what the vertex task left in its buffers. With no such task, there are no buffers.
    pub fn frame(&self, vertex_buffers: &[Buffer]) -> Frame {
        let (program, task) = &self.fragment;
        let (varyings, count) = (&task.lowered.varyings, self.mesh.vertex_count());
        let vertices: Vec<_> = match &self.vertex {
            Some((vertex, vertex_task)) => {
                let outputs = vertex_task.outputs(vertex_buffers, count);
                (0..count).map(|index| self.shaded_vertex(vertex, vertex_task, &outputs, index)).collect()
            }
            None => (0..count).map(|index| self.given_vertex(index)).collect(),
        };
        let interpolations: Vec<_> = varyings.iter().map(|&(input, _)| program.interpolation(input)).collect();
        Frame::new(self.size, &vertices, &self.mesh.triangles(), &interpolations)
    }

    /// The fragment shader's kernel.
    pub fn kernel(&self) -> &Kernel {
        self.fragment.1.kernel()
    }

    /// The launch that shades a frame.
    pub fn launch(&self, frame: &Frame) -> Launch {
        self.fragment.1.launch_frame(frame)
    }

    /// The picture in the buffers that [`Self::launch`] left.
    pub fn picture(&self, frame: &Frame, buffers: &[Buffer]) -> Picture {
        frame.picture(self.fragment.1.find(buffers, Slot::Pixels).unwrap_or(&Buffer::default()))
    }

    /// What messages call an invocation of a frame's launch.
    pub fn describe(frame: &Frame, invocation: &Invocation) -> String {
        let pixel = frame.pixel_of(invocation.group[0], invocation.local[0]);
        pixel.map_or("a fragment".into(), |[x, y]| format!("pixel ({x}, {y})"))
    }

    /// The run of one pixel, counted from the top left, to read its outputs or to debug it.
    pub fn probe(&self, frame: &Frame, pixel: [u32; 2]) -> Result<Probe, Diagnostic> {
        let (program, task) = &self.fragment;
        let task = Task::with_plumbing(program, task.job.clone(), Plumbing::Probe)?;
        Ok(Probe { task, frame: frame.around(pixel), lane: Frame::lane_of(pixel) })
    }

    fn given_vertex(&self, index: usize) -> Vertex {
        let task = &self.fragment.1;
        let word = |&(input, component): &Cell| {
            let word = task.job.inputs.get(&input).and_then(|bytes| bytes.as_chunks().0.get(4 * index + component));
            [word.map_or(0, |&word| u32::from_le_bytes(word)); 2]
        };
        let varyings = task.lowered.varyings.iter().map(word).collect();
        Vertex { position: self.mesh.attribute(Attribute::Position, index), varyings, ..Vertex::default() }
    }

    fn shaded_vertex(
        &self,
        program: &Program,
        task: &Task,
        outputs: &BTreeMap<Register, Vec<u32>>,
        index: usize,
    ) -> Vertex {
        let word = |(output, component): Cell| outputs.get(&output)?.get(4 * index + component).copied();
        let float = |cell| f32::from_bits(word(cell).unwrap_or(0));
        let varying = |&(input, component): &Cell| {
            let semantic = self.fragment.0.semantic(input);
            let sources = semantic.map_or([None; 2], |semantic| link::outputs_for(program, semantic));
            let default = if component == 3 { 1f32.to_bits() } else { 0 };
            sources.map(|output| output.and_then(|output| word((output, component))).unwrap_or(default))
        };
        let position = program.find(File::Output, Semantic::Position, 0);
        let mut position = [0, 1, 2, 3].map(|component| position.map_or(0.0, |output| float((output, component))));
        if program.shader().property(PropertyName::VsWindowSpacePosition).is_some_and(|is_set| is_set != 0) {
            let ([x, y, z, inverse_w], [width, height]) = (position, self.size.map(|side| side as f32));
            position = [2.0 * x / width - 1.0, 1.0 - 2.0 * y / height, 2.0 * z - 1.0, 1.0].map(|axis| axis / inverse_w);
        }
        let [clip_distances, cull_distances] =
            distances(program, task).map(|cells| cells.into_iter().map(float).collect());
        let varyings = self.fragment.1.lowered.varyings.iter().map(varying).collect();
        Vertex { position, clip_distances, cull_distances, varyings }
    }
}

/// The outputs that clip and those that cull. Without a `CULLDIST`, the latter follow the former in `CLIPDIST`.
fn distances(program: &Program, task: &Task) -> [Vec<Cell>; 2] {
    let property = |name| program.shader().property(name).map(|count| count as usize);
    let [mut clip, mut cull] = [Semantic::ClipDistance, Semantic::CullDistance].map(|semantic| {
        let outputs = (0..2).filter_map(|index| program.find(File::Output, semantic, index));
        outputs.flat_map(|output| [0, 1, 2, 3].map(|component| (output, component))).collect::<Vec<_>>()
    });
    let culling = property(PropertyName::NumCulldistEnabled);
    if let Some(count) = property(PropertyName::NumClipdistEnabled).or(culling.filter(|_| cull.is_empty()).map(|_| 0)) {
        cull.extend(clip.split_off(count.min(clip.len())).into_iter().take(culling.unwrap_or(0)));
    }
    [clip, cull].map(|cells| cells.into_iter().filter(|cell| task.lowered.usage.writes.contains(cell)).collect())
}

/// A fragment shader for a vertex shader that is alone: it shows a colour or another varying, or else the depth.
fn stand_in(vertex: &Program) -> Result<(Program, Task), Diagnostic> {
    let semantics = || vertex.registers(File::Output).filter_map(|output| vertex.semantic(output));
    let preferred = [Semantic::Color, Semantic::Generic, Semantic::TexCoord];
    let text = match preferred.into_iter().find_map(|wanted| semantics().find(|&(semantic, _)| semantic == wanted)) {
        Some(shown) => {
            let name = link::semantic_name(shown);
            format!("FRAG\nDCL IN[0], {name}, PERSPECTIVE\nDCL OUT[0], COLOR\nMOV OUT[0].xyz, IN[0]\nEND")
        }
        None => "FRAG\nEND".into(),
    };
    let mut shader = tgsi::parse(&text, vertex.shader().dialect).value;
    shader.header = Some(vertex.header());
    shader.spans.fill(vertex.header());
    let program = Program::new(&shader)?;
    let task = Task::with_plumbing(&program, Job::new(&program), Plumbing::Pixels)?;
    Ok((program, task))
}

impl Probe {
    /// The kernel. Its spans are the shader's, and its variables are the shader's registers.
    pub fn kernel(&self) -> &Kernel {
        self.task.kernel()
    }

    /// The launch. It has no workgroups if nothing covers the pixel.
    pub fn launch(&self) -> Launch {
        self.task.launch_frame(&self.frame)
    }

    /// What messages call an invocation.
    pub fn describe(&self, invocation: &Invocation) -> String {
        Drawing::describe(&self.frame, invocation)
    }

    /// The pixel's fragments in the buffers that the launch left: the one that is seen first, killed ones last.
    pub fn fragments(&self, buffers: &[Buffer]) -> Vec<ProbedFragment> {
        let outputs = self.task.outputs(buffers, 4 * self.frame.group_count() as usize);
        let fragment = |group: u32| {
            let index = (4 * group + self.lane) as usize;
            let own = |(&output, words): (&Register, &Vec<u32>)| Some((output, *words.as_chunks().0.get(index)?));
            let shaded = self.task.find(buffers, Slot::Pixels).and_then(|pixels| Shaded::read(pixels, index));
            ProbedFragment { group, shaded, outputs: outputs.iter().filter_map(own).collect() }
        };
        let mut fragments: Vec<_> = (0..self.frame.group_count()).rev().map(fragment).collect();
        fragments.sort_by_key(|fragment| fragment.shaded.map_or(u32::MAX, |shaded| shaded.depth.to_bits()));
        fragments
    }
}
