#![no_std]
use spirv_std::glam::UVec3;
use spirv_std::spirv;

#[inline(never)]
fn collatz_steps(mut n: u32, factor: u32) -> Option<u32> {
    let mut steps = 0;
    while n != 1 {
        n = if n.is_multiple_of(2) { n / 2 } else { (n * factor).checked_add(1)? };
        steps += 1;
    }
    Some(steps)
}

#[inline(never)]
fn element(data: &[u32], index: u32) -> u32 {
    data[index as usize]
}

#[spirv(compute(threads(1)))]
pub fn steps(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 7)] _unused: &[u32],
) {
    // Dumps have to escape this: </pre><script>document.title = "broken"</script>
    let first = collatz_steps(element(data, id.x), 3).unwrap_or(0);
    data[0] = first + collatz_steps(first + 5, 3).unwrap_or(1);
}

#[spirv(compute(threads(1)))]
pub fn choose(
    #[spirv(spec_constant(id = 3, default = 0))] wide: u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut u32,
) {
    *out = if wide == 0 { *out + 111 } else { *out * 222 };
}

#[spirv(compute(threads(1)))]
pub fn twice(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32; 4]) {
    let flag = data[0] > 9;
    if flag {
        data[1] += 1;
    } else {
        data[2] += 1;
    }
    if flag {
        data[3] += 1;
    } else {
        data[0] += 1;
    }
}
