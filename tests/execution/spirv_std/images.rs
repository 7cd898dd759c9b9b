//! Images and samplers.

use spirv_std::glam::{IVec2, IVec4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};
use spirv_std::image::{
    Cubemap, Image1dI, Image2d, Image2dArray, Image3dU, ImageWithMethods, SampledImage, sample_with,
};
use spirv_std::{Image, RuntimeArray, Sampler, spirv};

type Multisampled = Image!(2D, type = f32, sampled, multisampled);

#[spirv(fragment)]
pub fn sampling(
    #[spirv(descriptor_set = 0, binding = 0)] image: &Image2d,
    #[spirv(descriptor_set = 0, binding = 1)] sampler: &Sampler,
    #[spirv(descriptor_set = 0, binding = 2)] layers: &Image2dArray,
    #[spirv(descriptor_set = 0, binding = 3)] cube: &Cubemap,
    #[spirv(descriptor_set = 0, binding = 4)] combined: &SampledImage<Image2d>,
    #[spirv(descriptor_set = 0, binding = 5)] many: &RuntimeArray<Image2d>,
    #[spirv(descriptor_set = 0, binding = 6)] few: &[SampledImage<Image2d>; 2],
    #[spirv(flat)] which: u32,
    at: Vec2,
    far: Vec3,
    color: &mut Vec4,
) {
    let sampler = *sampler;
    *color = image.sample(sampler, at)
        + image.sample_bias(sampler, at, 1.0)
        + image.sample_by_lod(sampler, at, 1.0)
        + image.sample_by_gradient(sampler, at, at, at)
        + image.gather(sampler, at, 1)
        + image.sample_with_project_coordinate(sampler, far)
        + image.sample_with_project_coordinate_by_lod(sampler, far, 1.0)
        + image.sample_with_project_coordinate_by_gradient(sampler, far, at, at)
        + image.sample_with(sampler, at, sample_with::bias(1.0_f32))
        + image.sample_with(sampler, at, sample_with::lod(1.0_f32))
        + image.sample_with(sampler, at, sample_with::grad(at, at))
        + image.sample_with_project_coordinate_with(sampler, far, sample_with::bias(1.0_f32))
        + layers.sample(sampler, far)
        + cube.sample(sampler, far)
        + combined.sample(at)
        + combined.sample_by_lod(at, 2.0)
        + unsafe { many.index(which as usize) }.sample(sampler, at)
        + few[which as usize].sample(at)
        + image.query_lod(sampler, at).x;
}

#[spirv(fragment)]
pub fn shadows(
    #[spirv(descriptor_set = 0, binding = 0)] image: &Image!(2D, type = f32, sampled, depth),
    #[spirv(descriptor_set = 0, binding = 1)] sampler: &Sampler,
    at: Vec2,
    far: Vec3,
    light: &mut f32,
) {
    let sampler = *sampler;
    *light = image.sample_depth_reference(sampler, at, 0.5)
        + image.sample_depth_reference_by_lod(sampler, at, 0.5, 1.0)
        + image.sample_depth_reference_by_gradient(sampler, at, 0.5, at, at)
        + image.sample_depth_reference_with(sampler, at, 0.5, sample_with::lod(1.0_f32))
        + image.sample_depth_reference_with_project_coordinate(sampler, far, 0.5)
        + image.sample_depth_reference_with_project_coordinate_by_lod(sampler, far, 0.5, 1.0)
        + image.sample_depth_reference_with_project_coordinate_by_gradient(sampler, far, 0.5, at, at)
        + image.sample_depth_reference_with_project_coordinate_with(sampler, far, 0.5, sample_with::bias(1.0_f32));
}

#[spirv(fragment)]
pub fn texels(
    #[spirv(descriptor_set = 0, binding = 0)] line: &Image1dI,
    #[spirv(descriptor_set = 0, binding = 1)] volume: &Image3dU,
    #[spirv(descriptor_set = 0, binding = 2)] samples: &Multisampled,
    #[spirv(descriptor_set = 0, binding = 3, input_attachment_index = 0)] pass: &Image!(subpass, type = f32, sampled = false),
    #[spirv(descriptor_set = 0, binding = 4)] counts: &Image!(2D, format = r32i, sampled = false),
    #[spirv(descriptor_set = 0, binding = 5)] texels: &Image!(buffer, format = rgba32ui, sampled = false),
    #[spirv(descriptor_set = 0, binding = 6)] combined: &SampledImage<Image2d>,
    #[spirv(descriptor_set = 0, binding = 7)] combined_samples: &SampledImage<Multisampled>,
    #[spirv(flat)] at: IVec2,
    color: &mut Vec4,
    signed: &mut IVec4,
    unsigned: &mut UVec4,
) {
    *color = samples.fetch_with(at, sample_with::sample_index(1)) + pass.read_subpass(IVec2::ZERO);
    *signed = line.fetch(at.x) + line.fetch_with_lod(at.y, 1) + counts.read(at);
    let sizes =
        counts.query_size::<UVec2>() + combined.query_size_lod::<UVec2>(0) + combined_samples.query_size::<UVec2>();
    let numbers = sizes.x + volume.query_size_lod::<UVec3>(1).z + volume.query_levels() + samples.query_samples();
    *unsigned = volume.fetch(at.extend(0)) + texels.read(at.x) + numbers;
    unsafe {
        counts.write(at, -1);
        texels.write(at.y, *unsigned);
    }
}

#[spirv(compute(threads(1)))]
pub fn stored(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32],
    #[spirv(descriptor_set = 0, binding = 1)] picture: &Image2d,
    #[spirv(descriptor_set = 0, binding = 2)] sampler: &Sampler,
    #[spirv(descriptor_set = 0, binding = 3)] copy: &Image!(2D, format = rgba8, sampled = false),
) {
    let (mut verdict, size) = (1, picture.query_size_lod::<UVec2>(0));
    check!(verdict, size == copy.query_size() && picture.query_levels() == 1);
    for index in 0..size.x * size.y {
        let at = UVec2::new(index % size.x, index / size.x);
        let (texel, centre) = (picture.fetch(at), (at.as_vec2() + 0.5) / size.as_vec2());
        check!(verdict, picture.sample_by_lod(*sampler, centre, 0.0).abs_diff_eq(texel, 0.01));
        unsafe { copy.write(at, texel) };
    }
    out[0] = verdict;
}
