fn main() {
    println!("cargo::rustc-cfg=seed=\"{}\"", std::env::var("DEP_MATH_SEED").unwrap());
}
