//! Bazel's persistent worker protocol. Requests and responses are protocol buffers, each after its length.

use crate::Result;
use crate::invocation::{Invocation, STABLE_ROOT, capture, messages};
use crate::varint;
use std::io::{self, BufRead, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

/// Bazel adds this to the command line of a worker, in place of the files of arguments.
const FLAG: &str = "--persistent_worker";

// A field's key is its number, and then three bits for its type.
const NUMBER: usize = 0;
const BYTES: usize = 2;
const REQUEST_ARGUMENT: usize = 1 << 3 | BYTES;
const REQUEST_INPUT: usize = 2 << 3 | BYTES;
const INPUT_PATH: usize = 1 << 3 | BYTES;
const RESPONSE_EXIT_CODE: usize = 1 << 3 | NUMBER;
const RESPONSE_OUTPUT: usize = 2 << 3 | BYTES;

pub struct Reply {
    pub success: bool,
    pub messages: String,
}

/// For a command that takes less time than starting a sandbox does. Each request gets a process of its own, so
/// nothing passes from one to the next.
pub fn run_command(arguments: Vec<String>) -> Result<ExitCode> {
    serve(arguments, |invocation, _| {
        let output = capture(end_with_this_process(&mut invocation.command(STABLE_ROOT)?))?;
        Ok(Reply { success: output.status.success(), messages: messages(&output) })
    })
}

/// Calls `execute` for each request, with the action's inputs. If Bazel chose another strategy, calls it once, without.
pub fn serve(
    mut arguments: Vec<String>,
    execute: impl Fn(&Invocation, Option<&[String]>) -> Result<Reply>,
) -> Result<ExitCode> {
    if arguments.pop_if(|last| last == FLAG).is_none() {
        let reply = execute(&Invocation::parse(expand_files(arguments)?.into_iter())?, None)?;
        eprint!("{}", reply.messages);
        return Ok(u8::from(!reply.success).into());
    }
    let (mut requests, mut responses) = (io::stdin().lock(), io::stdout().lock());
    while !requests.fill_buf()?.is_empty() {
        let request = read_bytes(&mut requests)?;
        let invocation = Invocation::parse(arguments.iter().cloned().chain(texts(&request, REQUEST_ARGUMENT)?))?;
        let reply = execute(&invocation, Some(&input_paths(&request)?))
            .unwrap_or_else(|error| Reply { success: false, messages: format!("error: {error}\n") });
        responses.write_all(&response(&reply))?;
        responses.flush()?;
    }
    Ok(ExitCode::SUCCESS)
}

/// To interrupt a build, Bazel kills only the worker. A child that lived on could overwrite the next build's outputs.
pub fn end_with_this_process(command: &mut Command) -> &mut Command {
    const PR_SET_PDEATHSIG: i32 = 1;
    const SIGKILL: u64 = 9;
    unsafe extern "C" {
        fn prctl(option: i32, ...) -> i32;
    }
    // SAFETY: the hook makes one system call, which takes no pointer.
    unsafe {
        command
            .pre_exec(|| if prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 { Ok(()) } else { Err(io::Error::last_os_error()) })
    }
}

/// `@FILE` stands for the file's lines.
fn expand_files(arguments: Vec<String>) -> Result<Vec<String>> {
    let mut expanded = Vec::new();
    for argument in arguments {
        match argument.strip_prefix('@') {
            Some(file) => expanded.extend(std::fs::read_to_string(file)?.lines().map(String::from)),
            None => expanded.push(argument),
        }
    }
    Ok(expanded)
}

fn read_bytes(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; varint::read(input)?];
    input.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// The values of a repeated field.
fn fields(mut message: &[u8], wanted: usize) -> Result<Vec<Vec<u8>>> {
    let mut values = Vec::new();
    while !message.is_empty() {
        match varint::read(&mut message)? {
            key if key == wanted => values.push(read_bytes(&mut message)?),
            key if key & 7 == BYTES => _ = read_bytes(&mut message)?,
            key if key & 7 == NUMBER => _ = varint::read(&mut message)?,
            key => return Err(format!("a work request has the unknown key {key}").into()),
        }
    }
    Ok(values)
}

fn texts(message: &[u8], wanted: usize) -> Result<Vec<String>> {
    fields(message, wanted)?.into_iter().map(|bytes| Ok(String::from_utf8(bytes)?)).collect()
}

fn input_paths(request: &[u8]) -> Result<Vec<String>> {
    // Messages that are joined read as one, with the fields of them all.
    texts(&fields(request, REQUEST_INPUT)?.concat(), INPUT_PATH)
}

fn response(Reply { success, messages }: &Reply) -> Vec<u8> {
    let head = [RESPONSE_EXIT_CODE, (!success).into(), RESPONSE_OUTPUT, messages.len()].map(varint::encode).concat();
    [&varint::encode(head.len() + messages.len()), &head, messages.as_bytes()].concat()
}

#[test]
fn takes_the_arguments_and_inputs_of_a_request_and_skips_the_rest() {
    let request = b"\x0a\x02ab\x12\x06\x0a\x01x\x12\x01d\x18\x80\x01\x0a\x00\x12\x03\x0a\x01y";
    assert_eq!(texts(request, REQUEST_ARGUMENT).unwrap(), ["ab", ""]);
    assert_eq!(input_paths(request).unwrap(), ["x", "y"]);
    assert_eq!(response(&Reply { success: false, messages: "no".into() }), b"\x06\x08\x01\x12\x02no");
}
