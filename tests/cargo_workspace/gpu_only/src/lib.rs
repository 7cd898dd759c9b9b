#![no_std]

#[cfg(all(annotated, target_feature = "Int8"))]
pub const FROM_ANNOTATIONS: bool = matches!(env!("GREETING").as_bytes(), b"it's $HOME; `ok`")
    && matches!(include_bytes!("../../palette.txt"), b"teal\n")
    && matches!(include_bytes!(env!("PALETTE")), b"teal\n");
