//! PTX jobs: the JSON that describes a launch, and the JSON of its result.

use super::{Argument, Program, kernels};
use crate::{
    kernel::{
        Buffer, Launch,
        job::{JobError, Node},
    },
    ptx::{
        abridged,
        syntax::{FunctionId, Module},
    },
    source::closest,
};
use alloc::{collections::BTreeMap, format, string::String, vec, vec::Vec};
use serde::Serialize;

/// How many of a module's kernels a message names.
const KERNELS_LISTED: usize = 8;

/// The kernel that a job names. It need not name a module's only kernel.
pub fn job_kernel(job: &Node, text: &str, module: &Module) -> Result<FunctionId, JobError> {
    job.only_keys(&["kernel", "grid", "block", "shared_bytes", "args"])?;
    let key = job.get("kernel");
    find_kernel(key.as_ref().map(Node::str).transpose()?, text, module)
        .map_err(|message| JobError { key: "kernel".into(), message })
}

/// The kernel with a name, or else the only one. The error lists those that there are.
pub fn find_kernel(name: Option<&str>, text: &str, module: &Module) -> Result<FunctionId, String> {
    let all: Vec<_> = kernels(text, module).collect();
    let names = || all.iter().map(|&(_, name)| name);
    let listed = names().take(KERNELS_LISTED).map(abridged).collect::<Vec<_>>().join("`, `");
    let listed = format!("`{listed}`{}", if all.len() > KERNELS_LISTED { " and more" } else { "" });
    match (name, &all[..]) {
        (_, []) => Err("the module has no kernel: a kernel starts with `.entry`".into()),
        (None, &[(only, _)]) => Ok(only),
        (None, _) => Err(format!("name one of the module's kernels: {listed}")),
        (Some(name), _) => all.iter().find(|kernel| kernel.1 == name).map(|kernel| kernel.0).ok_or_else(|| {
            let advice =
                closest(name, names()).map_or(format!("it has {listed}"), |near| format!("did you mean `{near}`?"));
            format!("the module has no kernel `{}`; {advice}", abridged(name))
        }),
    }
}

/// What a job's run left in its buffers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct JobResult {
    /// The words of each argument that is a buffer, by its position.
    pub buffers: BTreeMap<usize, Vec<u32>>,
}

impl JobResult {
    /// Takes the buffers at the positions that [`Program::read_job`] gave from an outcome's.
    pub fn new(positions: &[usize], buffers: &[Buffer]) -> Self {
        let words = |position| buffers[Program::buffer_index(position)].words().collect();
        Self { buffers: positions.iter().map(|&position| (position, words(position))).collect() }
    }
}

impl Program {
    /// The launch that a job describes, and the positions of the arguments that are buffers.
    pub fn read_job(&self, job: &Node) -> Result<(Launch, Vec<usize>), JobError> {
        let sizes = |key, default| job.get(key).map_or(Ok(default), |node| node.dimensions());
        let (grid, block) = (sizes("grid", [1; 3])?, sizes("block", self.required_block.unwrap_or([1; 3]))?);
        let shared_bytes = job.get("shared_bytes").map_or(Ok(0), |node| node.u32())?;
        let given = job.get("args").map_or(Ok(Vec::new()), |node| node.items())?;
        let mut arguments: Vec<_> = given.iter().map(argument).collect::<Result<_, _>>()?;
        let left_out = self.parameters.iter().skip(arguments.len());
        arguments.extend(left_out.map(|parameter| Argument::Value(vec![0; parameter.bytes as usize])));
        let positions = (0..arguments.len()).filter(|&at| matches!(arguments[at], Argument::Buffer(_))).collect();
        Ok((self.launch(grid, block, shared_bytes, arguments).map_err(|message| job.error(message))?, positions))
    }
}

fn argument(node: &Node) -> Result<Argument, JobError> {
    node.only_keys(&["value", "buffer"])?;
    match (node.get("value"), node.get("buffer")) {
        (Some(value), None) => value.typed_array().map(Argument::Value),
        (None, Some(buffer)) => buffer.typed_array().map(Argument::Buffer),
        _ => Err(node.error("expected either `value` or `buffer`")),
    }
}
