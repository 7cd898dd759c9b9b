//! Reads the code blocks of a page of the manual.

pub struct Block<'a> {
    /// From a line "`FILE`:" just before it.
    pub file: Option<&'a str>,
    pub language: &'a str,
    pub text: &'a str,
}

pub fn blocks(page: &str) -> Vec<Block<'_>> {
    let parts: Vec<_> = page.split("```").collect();
    let pairs = parts.as_chunks().0.iter();
    pairs
        .map(|&[prose, block]| {
            let (language, text) = block.split_once('\n').unwrap();
            let file = prose.trim_end().lines().last().and_then(|line| line.strip_prefix('`')?.strip_suffix("`:"));
            Block { file, language, text }
        })
        .collect()
}
