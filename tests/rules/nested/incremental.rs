//! What reruns after a change, according to the execution log.

use crate::shader;
use support::bazel::Workspace;
use support::{assert_lacks, read};

/// Builds two binaries, of which `a` uses a library.
fn built(package: &str) -> std::sync::MutexGuard<'static, Workspace> {
    let workspace = Workspace::shared();
    workspace.write(&format!("{package}/lib.rs"), "#![no_std]\npub fn triple(x: u32) -> u32 { x * 3 }\n");
    workspace.write(&format!("{package}/a.rs"), shader("", "data[0] = lib::triple(data[1]);"));
    workspace.write(&format!("{package}/b.rs"), shader("", "data[0] = 5;"));
    workspace.set_package(
        package,
        "shader_library(name = 'lib', srcs = ['lib.rs'])
shader_binary(name = 'a', srcs = ['a.rs'], deps = STD + [':lib'])
shader_binary(name = 'b', srcs = ['b.rs'], deps = STD)",
    );
    workspace.build(&[&format!("//{package}:all")]);
    workspace
}

#[test]
fn editing_a_shader_reruns_only_its_own_actions() {
    let workspace = built("edit");
    workspace.replace("edit/b.rs", "= 5", "= 6");
    let actions = workspace.build(&["//edit:all"]).actions();
    assert_eq!(actions, ["ShaderCompile //edit:b.crate", "ShaderLink //edit:b", "ShaderObject //edit:b.crate"]);
}

#[test]
fn editing_a_library_reruns_only_what_uses_it() {
    let workspace = built("library");
    workspace.replace("library/lib.rs", "* 3", "* 4");
    let actions = workspace.build(&["//library:all"]).actions().join("\n") + "\n";
    support::assert_mentions(&actions, &["ShaderCompile //library:lib\n", "ShaderLink //library:a\n"]);
    assert_lacks(&actions, "//library:b");
    assert_lacks(&actions, "@");
}

#[test]
fn a_comment_leaves_the_module_as_it_was() {
    let workspace = built("comment");
    let before = read(workspace.output("comment/a.spv"));
    workspace.replace("comment/a.rs", "#![no_std]", "// A line that moves the rest.\n#![no_std]");
    assert!(workspace.build(&["//comment:a"]).actions().contains(&"ShaderCompile //comment:a.crate".into()));
    assert_eq!(read(workspace.output("comment/a.spv")), before);
}

#[test]
fn a_link_attribute_only_relinks() {
    let workspace = built("attribute");
    workspace.replace("attribute/BUILD.bazel", "name = 'a',", "name = 'a', optimize = 'size', multimodule = True,");
    assert_eq!(workspace.build(&["//attribute:all"]).actions(), ["ShaderLink //attribute:a"]);
}

#[test]
fn modes_and_codegen_args_only_relink() {
    let workspace = built("mode");
    for flag in
        ["--compilation_mode=opt", "--compilation_mode=dbg", "--@rules_rust_gpu//rules:codegen_args=--no-compact-ids"]
    {
        assert_eq!(
            workspace.build(&["//mode:all", flag]).actions(),
            ["ShaderLink //mode:a", "ShaderLink //mode:b"],
            "{flag}"
        );
    }
}

#[test]
fn capabilities_and_extensions_recompile_only_the_target_itself() {
    let workspace = built("allow");
    for attribute in ["capabilities = ['Int8'],", "extensions = ['SPV_KHR_shader_clock'],"] {
        workspace.replace("allow/BUILD.bazel", "name = 'a',", &format!("name = 'a', {attribute}"));
        let mut actions = workspace.build(&["//allow:all"]).actions();
        actions.retain(|action| action != "ShaderObject //allow:a.crate");
        assert_eq!(actions, ["ShaderCompile //allow:a.crate", "ShaderLink //allow:a"], "{attribute}");
    }
}

#[test]
fn binaries_that_differ_in_link_attributes_share_their_objects() {
    let workspace = Workspace::shared();
    workspace.write("share/lib.rs", shader("", "data[0] = 1;"));
    workspace.set_package(
        "share",
        "shader_library(name = 'lib', srcs = ['lib.rs'], deps = STD)
shader_binary(name = 'plain', deps = [':lib'])
shader_binary(name = 'other', deps = [':lib'], optimize = 'stock', spirv_metadata = 'full', capabilities = ['Int8'])",
    );
    workspace.build(&["//share:plain"]);
    assert_eq!(workspace.build(&["//share:other"]).actions(), ["ShaderLink //share:other"]);
}

#[test]
fn dumps_have_actions_of_their_own() {
    let workspace = built("dump");
    workspace.replace("dump/b.rs", "= 5", "= 7");
    assert_lacks(&workspace.build(&["//dump:b"]).actions().join("\n"), "ShaderDump");

    workspace.replace("dump/BUILD.bazel", "name = 'b',", "name = 'b', dumps = ['post_merge'],");
    assert_eq!(workspace.build(&["//dump:b"]).actions(), ["ShaderDump //dump:b"]);
    assert!(workspace.output("dump/b.dumps/post_merge").is_dir());

    let actions = workspace.build(&["//dump:b", "--output_groups=+dumps"]).actions();
    assert!(actions.len() > 15 && actions.iter().all(|action| action.starts_with("ShaderDump ")), "{actions:?}");
    assert_eq!(workspace.build(&["//dump:b", "--output_groups=+dumps"]).actions(), [""; 0]);
}

#[test]
fn another_linker_reruns_no_rustc() {
    let workspace = built("linker");
    let linker = read(workspace.root.join("prebuilt/spirv-ld"));
    workspace.write("prebuilt/spirv-ld", [&linker[..], b"\0"].concat());
    let actions = workspace.build(&["//linker:all"]).actions().join("\n");
    workspace.write("prebuilt/spirv-ld", linker);
    support::assert_mentions(&actions, &["ShaderObject //linker:lib", "ShaderLink //linker:a"]);
    assert_lacks(&actions, "Compile");
}

#[test]
fn the_flags_do_not_reach_tools() {
    let workspace = built("tools");
    for flag in ["codegen_args=--spirt", "rustc_flags=--cfg=x"] {
        let flag = format!("--@rules_rust_gpu//rules:{flag}");
        let tool = workspace.succeed("cquery", &["kind(action_helper, deps(//tools:a))", &flag]).stdout;
        let configuration = tool.rsplit_once('(').unwrap().1.trim().trim_end_matches(')');
        assert_lacks(&support::run(workspace.bazelw().args(["config", configuration])), "//rules:");
    }
}

#[test]
fn a_link_reads_only_objects_and_the_linker() {
    let workspace = built("inputs");
    // No cache can have this.
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_micros() as u32;
    workspace.replace("inputs/b.rs", "= 5", &format!("= {now}"));
    let spawns = workspace.build(&["//inputs:b"]).spawns;
    let link = spawns.iter().find(|spawn| spawn["mnemonic"] == "ShaderLink").unwrap();
    assert!(link["runner"].as_str().unwrap().contains("sandbox"), "{}", link["runner"]);
    for input in link["inputs"].as_array().unwrap() {
        let path = input["path"].as_str().unwrap();
        assert!(path.ends_with(".spvo") || path.ends_with(".spvsrc") || path.contains("prebuilt/linker"), "{path}");
    }
}

#[test]
fn another_target_env_recompiles_shader_crates_but_no_tool() {
    let workspace = built("env");
    workspace.replace("env/BUILD.bazel", "name = 'b',", "name = 'b', target_env = 'vulkan1.1',");
    let query = "mnemonic('ShaderCompile|HostRust.*', deps(//env:a + //env:b))";
    let graph = workspace.succeed("aquery", &[query, "--noinclude_commandline", "--noinclude_artifacts"]).stdout;
    let count =
        |description| graph.lines().filter(|line| line.starts_with("action") && line.contains(description)).count();
    assert_eq!(count("Compiling shader crate glam'"), 2, "{graph}");
    assert_eq!(count("Compiling the action helper"), 1, "{graph}");
    assert_eq!(count("//spirv-std-macros-"), 1, "{graph}");
}

#[test]
fn data_and_features_rerun_only_the_crate_that_has_them() {
    let workspace = built("data");
    workspace.write("data/byte", "1");
    workspace.replace(
        "data/b.rs",
        "= 5",
        "= const { include_bytes!(\"byte\")[0] as u32 + cfg!(feature = \"on\") as u32 }",
    );
    workspace.replace("data/BUILD.bazel", "name = 'b',", "name = 'b', compile_data = ['byte'], crate_features = [],");
    workspace.build(&["//data:all"]);
    for (file, old, new) in [("data/byte", "1", "5"), ("data/BUILD.bazel", "features = []", "features = ['on']")] {
        workspace.replace(file, old, new);
        let actions = workspace.build(&["//data:all"]).actions();
        assert_eq!(actions, ["ShaderCompile //data:b.crate", "ShaderLink //data:b", "ShaderObject //data:b.crate"]);
    }
}

#[test]
fn a_new_version_in_the_lock_file_reruns_only_its_dependents() {
    let workspace = Workspace::shared();
    let dependencies = "[dependencies]\nmoved = { path = 'moved' }\nsteady = { path = 'steady' }";
    for (directory, name, rest) in [(".", "top", dependencies), ("moved", "moved", ""), ("steady", "steady", "")] {
        workspace.write(&format!("locked/{directory}/Cargo.toml"), crate::manifest(name, "1.0.0", rest));
        workspace.write(&format!("locked/{directory}/src/lib.rs"), "#![no_std]\n");
    }
    crate::adopt(&workspace, "locked");
    workspace.build(&["@locked//:top"]);
    workspace.replace("locked/moved/Cargo.toml", "1.0.0", "1.0.1");
    crate::adopt(&workspace, "locked");
    let actions = workspace.build(&["@locked//:top"]).actions();
    let compiled: Vec<_> =
        actions.iter().filter_map(|action| action.strip_prefix("ShaderCompile")?.rsplit(':').next()).collect();
    assert_eq!(compiled, ["moved-1.0.1", "top-1.0.0"]);
}

#[test]
fn only_compiles_depend_on_the_front_end() {
    let workspace = built("front_end");
    let graph = workspace.succeed("aquery", &["inputs('.*libfront_end.so', deps(//front_end:a))"]).stdout;
    let mnemonics: std::collections::BTreeSet<_> =
        graph.lines().filter_map(|line| line.strip_prefix("  Mnemonic: ")).collect();
    assert_eq!(Vec::from_iter(mnemonics), ["ShaderCompile", "ShaderDump"]);
}

#[test]
fn names_outside_ascii_come_back_from_a_cache() {
    let workspace = Workspace::shared();
    let attributes = "crate_name = 'a', srcs = ['a.rs'], deps = STD, multimodule = True";
    workspace.set_package("letters", &format!("shader_binary(name = 'é', {attributes})"));
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_micros() as u32;
    let [_, _, cached] = [now, 0, now].map(|value| {
        workspace.write("letters/a.rs", shader("", &format!("data[0] = {value};")).replace("fn main", "fn größe"));
        workspace.build(&["//letters:all"])
    });
    assert!(cached.spawns.len() == 3 && cached.spawns.iter().all(|spawn| spawn["cacheHit"] == true));
    let manifest = support::read_text(workspace.output("letters/é.json"));
    support::assert_mentions(&manifest, &["\"größe\"", "é.spvs/gru00f6u00dfe.spv"]);
    assert_eq!(support::list(workspace.output("letters/é.spvs")), ["gru00f6u00dfe.spv"]);
}
