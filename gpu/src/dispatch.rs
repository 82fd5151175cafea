//! Runs a launch as a series of dispatches, each within the device's limits and short enough for its watchdog.

use crate::{Error, Progress, device::Device, limits::*};
use opscope_core::kernel::{
    Launch, Outcome,
    wgsl::{Interface, Layout, Verdict, Wgsl, limits::MAX_DISPATCH_INVOCATIONS},
};
use web_time::Instant;
use wgpu::BufferUsages;

/// How many times larger a dispatch may be than the one before.
const MAX_GROWTH: f64 = 16.0;

/// Gives nothing if what the shader presumes of constant buffers is wrong.
pub async fn run(
    device: &mut Device,
    shader: &Wgsl,
    launch: &Launch,
    progress: Progress<'_>,
) -> Result<Option<Outcome>, Error> {
    let (interface, limits) = (&shader.interface, device.raw.limits());
    let Some(layout) = interface.layout(&launch.buffers) else { return Ok(None) };
    let most_groups = check_limits(&limits, interface, &layout, launch)?;
    let mut outcome = Outcome { buffers: launch.buffers.clone(), ..Outcome::default() };
    if launch.groups() == 0 {
        return Ok(Some(outcome));
    }

    let mut caught = device.catch_errors();
    let mut pipeline = device.take_pipeline(&shader.text);
    let readable = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
    let parameters = device.buffer_with(&layout.parameters(launch, [0; 3]), BufferUsages::UNIFORM);
    let report = device.buffer(Interface::REPORT_BYTES as u64, readable);
    let buffers = device.buffer_with(&layout.buffers, readable);
    let constants = device.buffer_with(&layout.constants, BufferUsages::STORAGE);
    let local = device.buffer(most_groups.min(launch.groups()) * local_bytes(interface, launch), BufferUsages::STORAGE);
    let bound = device.bind([&parameters, &report, &buffers, &constants, &local]);

    let fewest_groups = FIRST_DISPATCH_INVOCATIONS.div_ceil(launch.group_size());
    let mut done = 0;
    let memory = loop {
        let wanted = pipeline.groups_per_dispatch.max(fewest_groups).min(most_groups);
        let origin = launch.invocation(done, 0).group;
        let size @ [x, y, z] = next_box(launch.grid, origin, wanted, limits.max_compute_workgroups_per_dimension);
        let groups: u64 = size.into_iter().map(u64::from).product();
        let mut commands = device.raw.create_command_encoder(&Default::default());
        if done > 0 {
            device.queue.write_buffer(&parameters, 0, &layout.parameters(launch, origin));
            commands.clear_buffer(&local, 0, None);
        }
        let mut pass = commands.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline.raw);
        pass.set_bind_group(0, &bound, &[]);
        pass.dispatch_workgroups(x, y, z);
        drop(pass);

        let (is_last, start) = (done + groups == launch.groups(), Instant::now());
        let readback = device.submit_and_read(commands, &[&*report, &buffers][..1 + usize::from(is_last)]);
        caught(device).await?;
        let mut contents = readback.contents(device).await?.into_iter();
        let growth = (DISPATCH_TIME.as_secs_f64() / start.elapsed().as_secs_f64()).min(MAX_GROWTH);
        pipeline.groups_per_dispatch = (groups as f64 * growth) as u64;

        match interface.verdict(&contents.next().unwrap_or_default(), launch, done) {
            Verdict::Fine => done += groups,
            Verdict::Fault(fault) => outcome.fault = Some(fault),
            Verdict::Refused(diagnostic) => break Err(Error::refused(diagnostic)),
            Verdict::ConstantWritten => break Ok(None),
        }
        if let Some(memory) = contents.next() {
            break Ok(Some(memory));
        } else if outcome.fault.is_some() {
            let commands = device.raw.create_command_encoder(&Default::default());
            break Ok(device.submit_and_read(commands, &[&buffers]).contents(device).await?.pop());
        } else if progress(done, launch.groups()).is_break() {
            break Err(Error::Stopped);
        }
        caught = device.catch_errors();
    };
    device.keep_pipeline(pipeline);
    Ok(memory?.map(|memory| {
        layout.unpack(&memory, &mut outcome.buffers);
        outcome
    }))
}

/// The local memory that a workgroup has in storage.
fn local_bytes(interface: &Interface, launch: &Launch) -> u64 {
    u64::from(interface.local_stride()) * launch.group_size()
}

/// Gives the most workgroups that one dispatch may have.
fn check_limits(limits: &wgpu::Limits, interface: &Interface, layout: &Layout, launch: &Launch) -> Result<u64, Error> {
    let threads = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
    Error::unless_within("threads in a block", launch.group_size(), threads.into())?;
    let workgroup_bytes = limits.max_compute_workgroup_storage_size.into();
    Error::unless_within("bytes of workgroup memory", interface.workgroup_bytes, workgroup_bytes)?;
    // The shader addresses a binding's bytes with a `u32`.
    let binding = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into());
    Error::unless_within("bytes of buffers", layout.buffers.len().max(layout.constants.len()) as u64, binding)?;
    let local = local_bytes(interface, launch);
    Error::unless_within("bytes of local memory in a block", local, binding)?;
    if interface.one_group_at_a_time {
        Error::unless_within("blocks and a fence between them", launch.groups(), MAX_FENCED_GROUPS)?;
        return Ok(1);
    }
    let by_local_memory = MAX_DISPATCH_LOCAL_BYTES.min(binding).checked_div(local).unwrap_or(u64::MAX);
    Ok(by_local_memory.clamp(1, MAX_DISPATCH_INVOCATIONS / launch.group_size()))
}

/// The size of the largest box at `origin` whose workgroups, at most `wanted`, are consecutive in the grid:
/// part of a row, whole rows, or whole planes.
fn next_box(grid: [u32; 3], origin: [u32; 3], mut wanted: u64, longest_side: u32) -> [u32; 3] {
    let mut size = [1; 3];
    for axis in 0..3 {
        size[axis] = wanted.min((grid[axis] - origin[axis]).min(longest_side).into()).max(1) as u32;
        if size[axis] < grid[axis] {
            break;
        }
        wanted /= u64::from(grid[axis]);
    }
    size
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_cover_a_grid_in_order() {
        for (grid, wanted) in [([5, 3, 4], 4), ([5, 3, 4], 11), ([5, 3, 4], 31), ([9, 2, 1], 99), ([1, 20, 8], 99)] {
            let launch = Launch::new(grid, [1; 3], Vec::new());
            let mut done = 0;
            while done < launch.groups() {
                let origin = launch.invocation(done, 0).group;
                let size = next_box(grid, origin, wanted, 7);
                let part = Launch::new(size, [1; 3], Vec::new());
                assert!(part.groups() <= wanted && size.iter().all(|&side| side <= 7));
                for index in 0..part.groups() {
                    let within = part.invocation(index, 0).group;
                    assert_eq!([0, 1, 2].map(|axis| origin[axis] + within[axis]), launch.invocation(done, 0).group);
                    done += 1;
                }
            }
        }
    }
}
