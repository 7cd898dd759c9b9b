//! Dawn, which is Chromium's WebGPU, refuses just the WGSL that the build has warned of.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use support::serde_json;
use support::{path_from_env, read_text, run};

const WARNED: &str = "// Browsers refuse this module: ";
/// A word of each warning, and of Dawn's error for it.
const CAUSES: [(&str, &str); 3] =
    [("barrier", "Barrier' must only be called from uniform"), ("nest", "nesting depth"), ("extension", "64")];
/// Dawn wants these and naga refuses them, so a page adds them itself.
const SUBGROUPS: &str = "enable subgroups; diagnostic(off, subgroup_uniformity); ";

const MODES: usize = 2;

/// Logs `ERRORS` and a list with each module's errors.
const PAGE: &str = r#"<meta charset="utf-8"><script type="module">
const device = await (await navigator.gpu.requestAdapter()).requestDevice({ requiredFeatures: ["subgroups"] });
const infos = await Promise.all(MODULES.map((code) => device.createShaderModule({ code }).getCompilationInfo()));
const errors = infos.map((info) => info.messages.filter((message) => message.type == "error"));
console.log("ERRORS" + JSON.stringify(errors.map((list) => list.map((one) => `${one.lineNum}: ${one.message}`))));
</script>"#;

/// No network, and WebGPU on the CPU. Chromium's own sandbox works neither for root nor inside Bazel's.
const FLAGS: &[&str] = &[
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--no-sandbox",
    "--enable-logging=stderr",
];

fn errors_in_chromium(modules: &[String]) -> Vec<Vec<String>> {
    let directory = path_from_env("TEST_TMPDIR");
    let page = directory.join("page.html");
    let modules = serde_json::to_string(modules).unwrap().replace('<', "\\u003c");
    std::fs::write(&page, PAGE.replace("MODULES", &modules)).unwrap();
    let mut chromium = Command::new(path_from_env("CHROMIUM"));
    chromium.args(FLAGS).arg(format!("--user-data-dir={}", directory.join("profile").display())).arg(&page);
    let mut chromium = chromium.env("HOME", &directory).stderr(Stdio::piped()).spawn().unwrap();
    let log = BufReader::new(chromium.stderr.take().unwrap()).lines().map(Result::unwrap);
    let last = log
        .inspect(|line| eprintln!("{line:.300}"))
        .find(|line| line.contains("\"ERRORS") || line.contains("\"Uncaught"));
    chromium.kill().unwrap();
    chromium.wait().unwrap();
    let (_, list) = last.as_ref().and_then(|line| line.split_once("\"ERRORS")).expect("the page has failed");
    serde_json::Deserializer::from_str(list).into_iter().next().unwrap().unwrap()
}

#[test]
fn dawn_refuses_just_what_the_build_warns_of() {
    let found = run(Command::new("find").args(["-L", "tests", "-name", "*.wgsl"]));
    let files: Vec<_> = found.lines().collect();
    let texts: Vec<_> = files.iter().map(read_text).collect();
    let for_a_page = |text: &String| if text.contains("subgroup") { SUBGROUPS } else { "" }.to_owned() + text;
    let errors = errors_in_chromium(&texts.iter().map(for_a_page).collect::<Vec<_>>());
    assert_eq!(errors.len(), files.len());

    let (mut surprises, mut refused) = (String::new(), Vec::new());
    for ((file, text), errors) in files.iter().zip(&texts).zip(&errors) {
        let warning = text.lines().next().and_then(|line| line.strip_prefix(WARNED));
        let are_alike = |warning: &str, error: &str| {
            CAUSES.iter().any(|(ours, dawns)| warning.contains(ours) && error.contains(dawns))
        };
        match (warning, errors.first()) {
            (None, None) => {}
            (Some(warning), Some(error)) if are_alike(warning, error) => refused.push(*file),
            _ => surprises += &format!("{file}: our warning is {warning:?}, and Dawn's errors are {errors:?}\n"),
        }
    }
    assert!(surprises.is_empty(), "{surprises}");

    let count = |name: &str| refused.iter().filter(|file| file.contains(name)).count();
    // Without its feature `web-compat`, six of nexus's kernels have barriers that depend on an id or a `&mut` buffer.
    assert_eq!(["nexus", "doubles", "longs", "nested_40"].map(count), [6, 1, 1, 1].map(|each| each * MODES));
    assert_eq!(refused.len(), ["nexus", "doubles", "longs", "nested"].map(count).iter().sum::<usize>(), "{refused:#?}");
    println!("Dawn accepts {} of {} modules", files.len() - refused.len(), files.len());
}
