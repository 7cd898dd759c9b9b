//! Vectors, matrices, packed floats and `asm!`.

use core::arch::asm;
use spirv_std::arch::*;
use spirv_std::float::*;
use spirv_std::glam::{BVec3, IVec4, Mat3, Mat4, Quat, UVec3, Vec2, Vec3, Vec4};
use spirv_std::matrix::Matrix4x3;
use spirv_std::spirv;

fn dot<V: Copy>(left: V, right: V) -> f32 {
    let mut product = 0.0;
    unsafe {
        asm!(
            "%left = OpLoad _ {left}",
            "%right = OpLoad typeof*{right} {right}",
            "%product = OpDot typeof*{product} %left %right",
            "OpStore {product} %product",
            left = in(reg) &left,
            right = in(reg) &right,
            product = in(reg) &mut product,
        );
    }
    product
}

fn halve(value: i32) -> i32 {
    let half;
    unsafe {
        asm!("{half} = OpShiftRightArithmetic typeof{value} {value} {one}", half = out(reg) half, value = in(reg) value, one = in(reg) 1_u32)
    };
    half
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] three: &u32,
) {
    let (mut verdict, three, one) = (1, *three, *three as f32 - 2.0);
    let minus = -(three as i32);
    check!(verdict, any(BVec3::new(false, three == 3, false)) && !any(BVec3::splat(three == 4)));
    check!(verdict, all(BVec3::splat(three == 3)) && !all(BVec3::new(true, three == 4, true)));
    unsafe {
        check!(verdict, vector_extract_dynamic(IVec4::new(1, 2, 3, -4), three as usize) == -4);
        check!(verdict, vector_insert_dynamic(UVec3::ONE, three as usize - 1, 7) == UVec3::new(1, 1, 7));
    }
    check!(verdict, (unsigned_min(three, u32::MAX), unsigned_max(three, u32::MAX)) == (3, u32::MAX));
    check!(verdict, (signed_min(minus, 1), signed_max(minus, 1)) == (-3, 1));
    check!(verdict, (signed_min(minus as i8, 1), signed_max(minus as i16, 1)) == (-3, 1));
    check!(verdict, (unsigned_min(minus as u8, 254), unsigned_max(three as u16, 40000)) == (253, 40000));
    check!(verdict, (signed_min(i64::from(minus), 1), unsigned_max(minus as u64, 1 << 40)) == (-3, !2));

    check!(verdict, vec2_to_f16x2(Vec2::new(one, -2.0)) == 0xc000_3c00);
    check!(verdict, f16x2_to_vec2(0x4000_3bfd + three) == Vec2::new(1.0, 2.0));
    check!(verdict, f32_to_f16(one) == 0x3c00 && f16_to_f32(0x3bfd + three) == 1.0);
    let ends = Vec4::new(one, 0.0, -one, one);
    check!(verdict, (vec4_to_u8x4_snorm(ends), vec4_to_u8x4_unorm(ends)) == (0x7f81_007f, 0xff00_00ff));
    let pair = Vec2::new(one, -one);
    check!(verdict, (vec2_to_u16x2_snorm(pair), vec2_to_u16x2_unorm(pair)) == (0x8001_7fff, 0xffff));
    check!(verdict, u8x4_to_vec4_snorm(0x7f81_007c + three).abs_diff_eq(ends, 1e-6));
    check!(verdict, u8x4_to_vec4_unorm(0xfc + three).abs_diff_eq(Vec4::X, 1e-6));
    check!(verdict, u16x2_to_vec2_snorm(0x8001_7ffc + three).abs_diff_eq(pair, 1e-6));
    check!(verdict, u16x2_to_vec2_unorm(0xfffc + three).abs_diff_eq(Vec2::X, 1e-6));

    let (scale, shift) = (Mat3::from_diagonal(Vec3::new(2.0, 3.0, 4.0) * one), Vec3::new(5.0, 6.0, 7.0));
    let matrix = Matrix4x3::from_mat3_translation(scale, shift);
    check!(verdict, matrix.to_affine3a().transform_point3(Vec3::ONE) == Vec3::new(7.0, 9.0, 11.0));
    check!(verdict, Matrix4x3::from_mat4(matrix.to_mat4()).w_axis.to_array() == shift.to_array());
    check!(verdict, Matrix4x3::from_affine3a(matrix.to_affine3a()).to_mat3() == scale);
    check!(verdict, Matrix4x3::from_mat3(scale).to_mat3a().determinant() == 24.0);
    let turned = Mat4::from_quat(Quat::from_rotation_z(one * core::f32::consts::FRAC_PI_2)).inverse() * Vec4::X;
    check!(verdict, turned.abs_diff_eq(-Vec4::Y, 1e-2));

    check!(verdict, (dot(pair, pair), dot(shift, shift), dot(ends, ends)) == (2.0, 110.0, 3.0));
    check!(verdict, halve(minus) == -2);
    #[cfg(feature = "0.11")]
    check!(verdict, (minus as f32).powi(three as i32) == -27.0);
    out[0] = verdict;
}
