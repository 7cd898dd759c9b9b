//! Bazel's persistent worker protocol, for a command that takes less time than starting a sandbox does.
//!
//! Each request still gets a process of its own, so nothing passes from one to the next. Requests and responses
//! are protocol buffers, each after its length.

use crate::Result;
use crate::invocation::{Invocation, STABLE_ROOT, capture, messages};
use crate::varint;
use std::io::{self, BufRead, Read, Write};
use std::process::ExitCode;

/// Bazel adds this to the command line of a worker, in place of the file of arguments.
const FLAG: &str = "--persistent_worker";

// A field's key is its number, and then three bits for its type.
const NUMBER: usize = 0;
const BYTES: usize = 2;
const REQUEST_ARGUMENT: usize = 1 << 3 | BYTES;
const RESPONSE_EXIT_CODE: usize = 1 << 3 | NUMBER;
const RESPONSE_OUTPUT: usize = 2 << 3 | BYTES;

/// Runs the command once if Bazel chose another strategy, and otherwise once for each request.
pub fn run(mut arguments: Vec<String>) -> Result<ExitCode> {
    let is_worker = arguments.pop_if(|last| last == FLAG).is_some();
    let invocation = Invocation::parse(arguments.into_iter())?;
    let execute = |arguments: Vec<String>| -> Result<_> {
        let output = capture(invocation.command(STABLE_ROOT)?.args(arguments))?;
        Ok((u8::from(!output.status.success()), messages(&output)))
    };
    if !is_worker {
        let (exit_code, messages) = execute(Vec::new())?;
        eprint!("{messages}");
        return Ok(exit_code.into());
    }
    let (mut requests, mut responses) = (io::stdin().lock(), io::stdout().lock());
    while !requests.fill_buf()?.is_empty() {
        let (exit_code, messages) = execute(request_arguments(&read_bytes(&mut requests)?)?)?;
        responses.write_all(&response(exit_code, &messages))?;
        responses.flush()?;
    }
    Ok(ExitCode::SUCCESS)
}

fn read_bytes(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; varint::read(input)?];
    input.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn request_arguments(mut request: &[u8]) -> Result<Vec<String>> {
    let mut arguments = Vec::new();
    while !request.is_empty() {
        match varint::read(&mut request)? {
            REQUEST_ARGUMENT => arguments.push(String::from_utf8(read_bytes(&mut request)?)?),
            key if key & 7 == BYTES => _ = read_bytes(&mut request)?,
            key if key & 7 == NUMBER => _ = varint::read(&mut request)?,
            key => return Err(format!("a work request has the unknown key {key}").into()),
        }
    }
    Ok(arguments)
}

fn response(exit_code: u8, output: &str) -> Vec<u8> {
    let head = [RESPONSE_EXIT_CODE, exit_code.into(), RESPONSE_OUTPUT, output.len()].map(varint::encode).concat();
    [&varint::encode(head.len() + output.len()), &head, output.as_bytes()].concat()
}

#[test]
fn takes_the_arguments_of_a_request_and_skips_the_rest() {
    let request = b"\x0a\x02ab\x12\x03\x0a\x01x\x18\x80\x01\x0a\x00";
    assert_eq!(request_arguments(request).unwrap(), ["ab", ""]);
    assert_eq!(response(1, "no"), b"\x06\x08\x01\x12\x02no");
}
