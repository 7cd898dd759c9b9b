//! Just enough HTML for self-contained pages.

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}

/// A link to a relative path.
pub fn link(path: &str, text: &str) -> String {
    let encode = |byte: u8| match byte {
        b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("<a href=\"{}\">{}</a>", path.bytes().map(encode).collect::<String>(), escape(text))
}

/// `body` is HTML already.
pub fn page(title: &str, style: &str, body: &str) -> String {
    let title = escape(title);
    format!(
        "<!doctype html>\n<meta charset=utf-8>\n<title>{title}</title>\n\
         <style>:root{{color-scheme:light dark}}body{{font:15px system-ui,sans-serif;margin:1.5em}}{style}</style>\n\
         <h1>{title}</h1>\n{body}"
    )
}
