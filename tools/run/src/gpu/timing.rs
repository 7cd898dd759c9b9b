//! Times commands by the device's timestamps.

use std::time::Duration;

use anyhow::{Result, ensure};
use ash::vk;

use super::Session;

impl Session<'_> {
    /// Submits what `record` gives once to warm up, and then `repeats` times.
    pub(super) fn time_commands(
        &self,
        repeats: usize,
        record: impl Fn(&ash::Device, vk::CommandBuffer),
    ) -> Result<Vec<Duration>> {
        ensure!(self.gpu.has_timestamps, "the device has no timestamps");
        let device = &self.gpu.device;
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        let queries = self.own(unsafe { device.create_query_pool(&info, None) }?, ash::Device::destroy_query_pool);
        let nanoseconds_per_tick = f64::from(self.gpu.properties.limits.timestamp_period);
        let mut times = Vec::new();
        for _ in 0..=repeats {
            self.submit(|device, commands| unsafe {
                device.cmd_reset_query_pool(commands, queries, 0, 2);
                device.cmd_write_timestamp2(commands, vk::PipelineStageFlags2::ALL_COMMANDS, queries, 0);
                record(device, commands);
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
}
