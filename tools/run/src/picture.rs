//! RGBA images with eight bits a channel: PNG files, and comparison.

use std::fmt::Write;
use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use shader_manifest::{read_bytes, write_file};

const SHOWN_DIFFERENCES: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    size: [u32; 2],
    rgba: Vec<u8>,
}

pub struct Mismatch {
    pub report: String,
    /// The expected picture, dimmed, with the differing pixels in magenta.
    pub difference: Option<Picture>,
}

impl Picture {
    pub fn new(size: [u32; 2], rgba: Vec<u8>) -> Result<Self> {
        ensure!(rgba.len() == byte_count(size), "{} bytes are not {size:?} RGBA pixels", rgba.len());
        Ok(Self { size, rgba })
    }

    /// Transparent black.
    pub fn blank(size: [u32; 2]) -> Self {
        Self { size, rgba: vec![0; byte_count(size)] }
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(read_bytes(path)?).with_context(|| format!("cannot read {} as a PNG", path.display()))
    }

    fn decode(file: Vec<u8>) -> Result<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::normalize_to_color8() | png::Transformations::ALPHA);
        let mut reader = decoder.read_info()?;
        let mut pixels = vec![0; reader.output_buffer_size().context("it is too large")?];
        let frame = reader.next_frame(&mut pixels)?;
        pixels.truncate(frame.buffer_size());
        if frame.color_type == png::ColorType::GrayscaleAlpha {
            pixels = pixels.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect();
        }
        Self::new([frame.width, frame.height], pixels)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header()?.write_image_data(&self.rgba)?;
        write_file(path, file)
    }

    /// A pixel differs if a channel is off by more than `tolerance`, on a scale of 0 to 1. Up to
    /// `allowed` pixels may.
    pub fn compare(&self, actual: &Self, tolerance: f64, allowed: usize) -> Option<Mismatch> {
        if self.size != actual.size {
            let report = format!("expected {:?} pixels, got {:?}", self.size, actual.size);
            return Some(Mismatch { report, difference: None });
        }
        let mut difference = Self { size: self.size, rgba: Vec::with_capacity(self.rgba.len()) };
        let (mut count, mut shown) = (0, String::new());
        let pixels = self.rgba.as_chunks::<4>().0.iter().zip(actual.rgba.as_chunks::<4>().0);
        for (index, (expected, actual)) in pixels.enumerate() {
            if expected.iter().zip(actual).all(|(a, b)| f64::from(a.abs_diff(*b)) / 255.0 <= tolerance) {
                let grey = expected[..3].iter().map(|channel| channel / 8).sum();
                difference.rgba.extend([grey, grey, grey, 255]);
                continue;
            }
            difference.rgba.extend([255, 0, 255, 255]);
            count += 1;
            if count <= SHOWN_DIFFERENCES {
                let (x, y) = (index % self.size[0] as usize, index / self.size[0] as usize);
                let _ = write!(shown, "\n  ({x}, {y}): expected {expected:?}, got {actual:?}");
            }
        }
        (count > allowed).then(|| Mismatch {
            report: format!("{count} of {} pixels differ{shown}", self.rgba.len() / 4),
            difference: Some(difference),
        })
    }
}

fn byte_count([width, height]: [u32; 2]) -> usize {
    width as usize * height as usize * 4
}

#[cfg(test)]
mod tests {
    use super::Picture;

    fn row(reds: &[u8]) -> Picture {
        Picture::new([reds.len() as u32, 1], reds.iter().flat_map(|&red| [red, 0, 0, 255]).collect()).unwrap()
    }

    #[test]
    fn only_pixels_past_the_tolerance_are_marked() {
        let mismatch = row(&[0, 0, 0]).compare(&row(&[0, 2, 3]), 0.01, 0).unwrap();
        assert_eq!(mismatch.report, "1 of 3 pixels differ\n  (2, 0): expected [0, 0, 0, 255], got [3, 0, 0, 255]");
        assert_eq!(mismatch.difference.unwrap().rgba, [0, 0, 0, 255, 0, 0, 0, 255, 255, 0, 255, 255]);
    }

    #[test]
    fn some_pixels_may_be_allowed_to_differ() {
        assert!(row(&[0, 0]).compare(&row(&[0, 99]), 0.0, 1).is_none());
        assert!(row(&[0, 0]).compare(&row(&[99, 99]), 0.0, 1).is_some());
    }

    #[test]
    fn sizes_must_agree() {
        assert!(row(&[0]).compare(&row(&[0, 0]), 1.0, 9).is_some());
    }

    #[test]
    fn pictures_without_colour_or_alpha_are_widened() {
        for (color, stored, rgba) in
            [(png::ColorType::Grayscale, &[7][..], [7, 7, 7, 255]), (png::ColorType::Rgb, &[1, 2, 3], [1, 2, 3, 255])]
        {
            let mut file = Vec::new();
            let mut encoder = png::Encoder::new(&mut file, 1, 1);
            encoder.set_color(color);
            encoder.write_header().unwrap().write_image_data(stored).unwrap();
            assert_eq!(Picture::decode(file).unwrap().rgba, rgba);
        }
    }
}
