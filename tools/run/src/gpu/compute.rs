//! Runs and times compute shaders.

use std::time::Duration;

use anyhow::{Result, ensure};
use ash::vk;

use super::{Session, Shader};

impl Session<'_> {
    pub fn dispatch(&self, shader: &Shader, [x, y, z]: [u32; 3]) -> Result<()> {
        let pipeline = self.compute_pipeline(shader, [x, y, z])?;
        self.submit(|device, commands| unsafe {
            self.bind(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            device.cmd_dispatch(commands, x, y, z);
        })
    }

    /// Dispatches once to warm up, since drivers compile late, and then `repeats` times between two
    /// of the device's timestamps. Each dispatch sees what the one before it wrote.
    pub fn time(&self, shader: &Shader, [x, y, z]: [u32; 3], repeats: usize) -> Result<Vec<Duration>> {
        let pipeline = self.compute_pipeline(shader, [x, y, z])?;
        self.time_commands(repeats, |device, commands| unsafe {
            self.bind(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            device.cmd_dispatch(commands, x, y, z);
        })
    }

    fn compute_pipeline(&self, shader: &Shader, workgroups: [u32; 3]) -> Result<vk::Pipeline> {
        let most = self.gpu.properties.limits.max_compute_work_group_count;
        ensure!(
            workgroups.iter().zip(most).all(|(&count, most)| count <= most),
            "the device runs at most {most:?} workgroups, not {workgroups:?}"
        );
        self.create_pipeline(std::slice::from_ref(shader), |stages| {
            let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(self.layout);
            unsafe { self.gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }
                .map_err(|(_, error)| error)
        })
    }
}
