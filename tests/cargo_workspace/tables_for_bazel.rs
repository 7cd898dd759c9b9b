fn main() {
    println!("cargo::rustc-env=TABLE_SIZE=16");
}
