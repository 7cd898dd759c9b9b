pub const WRITTEN: u32 = 20000;
