fn main() {
    println!("{}", ryu::Buffer::new().format(common::scale(sky_shaders::STEPS) as f32));
}
