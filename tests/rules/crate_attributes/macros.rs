use proc_macro::TokenStream;

#[proc_macro]
pub fn scaled_length(_: TokenStream) -> TokenStream {
    const { assert!(!gpu_math::ON_GPU) };
    gpu_math::scale(glam::vec2(30.0, 40.0).length() as u32).to_string().parse().unwrap()
}
