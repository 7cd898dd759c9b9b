//! Much of the API cannot run in a test. Its modules must be valid, and hold each instruction that `spirv-std` writes.

use std::collections::HashSet;

use support::spirv::{disassemble, validate};

fn came_after_the_alpha(instruction: &str) -> bool {
    instruction.contains("CooperativeMatrix") || instruction.contains("TriangleVertexPositions")
}

#[test]
fn each_instruction_is_in_a_valid_module() {
    for binary in std::env::var("BINARIES").unwrap().split(' ') {
        let mut words = HashSet::new();
        for module in std::fs::read_dir(binary).unwrap() {
            let module = module.unwrap().path();
            validate(&module, "vulkan1.2").unwrap();
            words.extend(disassemble(&module).split_whitespace().map(str::to_owned));
        }
        let expected = include_str!("instructions.txt").lines();
        let expected = expected.filter(|it| !(binary.contains("alpha") && came_after_the_alpha(it)));
        let missing: Vec<_> = expected.filter(|it| !words.contains(*it)).collect();
        assert!(missing.is_empty(), "{binary} lacks {missing:?}");
    }
}
