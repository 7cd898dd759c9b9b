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
        ensure!(self.gpu.has_timestamps, "the device has no timestamps");
        let pipeline = self.compute_pipeline(shader, [x, y, z])?;
        let device = &self.gpu.device;
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        let queries = self.own(unsafe { device.create_query_pool(&info, None) }?, ash::Device::destroy_query_pool);
        let nanoseconds_per_tick = f64::from(self.gpu.properties.limits.timestamp_period);
        let mut times = Vec::new();
        for _ in 0..=repeats {
            self.submit(|device, commands| unsafe {
                device.cmd_reset_query_pool(commands, queries, 0, 2);
                self.bind(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
                device.cmd_write_timestamp2(commands, vk::PipelineStageFlags2::ALL_COMMANDS, queries, 0);
                device.cmd_dispatch(commands, x, y, z);
                device.cmd_write_timestamp2(commands, vk::PipelineStageFlags2::ALL_COMMANDS, queries, 1);
            })?;
            let mut ticks = [0u64; 2];
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            unsafe { device.get_query_pool_results(queries, 0, &mut ticks, flags) }?;
            times.push(Duration::from_nanos((ticks[1].wrapping_sub(ticks[0]) as f64 * nanoseconds_per_tick) as u64));
        }
        times.remove(0);
        Ok(times)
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
