//! HEIC and AVIF in: one container around two video codecs.

use heic_rs::boxes::BoxIter;
use heic_rs::hevc::Frame;
use heic_rs::meta::Meta;
use heic_rs::meta::iref::{RefKind, sources, targets};
use heic_rs::props::simple::AuxKind;
use heic_rs::props::{ItemProps, gather};
use heic_rs::{Mirror, Range, Transform, grid};
use rayon::prelude::*;

use super::ycbcr::{self, Signal};
use super::{Decoded, av1, hevc};
use crate::io::color::Tag;
use crate::io::error::{Cause, Result};
use crate::io::orientation::Orientation;
use crate::io::raster::check_dimensions;
use crate::io::{MAX_PIXELS, Metadata};

/// Codecs pad a picture to whole blocks of at most this side.
const MAX_PADDING: u64 = 128;

/// Whether a file that starts with an `ftyp` box holds pictures, not video.
pub fn has_image_brand(head: &[u8]) -> bool {
    let len = head.first_chunk().map_or(0, |len| u32::from_be_bytes(*len) as usize);
    let brands = head[..len.min(head.len())].chunks_exact(4).skip(2);
    brands.into_iter().any(|brand| matches!(brand, b"mif1" | b"msf1" | b"heic" | b"heix" | b"avif" | b"avis"))
}

pub fn decode(file: &[u8]) -> Result<Decoded> {
    // Phones append data of their own, so boxes are checked only as far as the pixels.
    BoxIter::new(file).find(b"mdat")?;
    let container = Container { file, meta: heic_rs::meta::parse(file)? };
    let (meta, id) = (&container.meta, container.meta.primary);
    let properties = gather(&meta.props, id)?;

    let (frame, coded) = container.picture(id)?;
    let alpha_id = sources(&meta.refs, id, RefKind::Auxl).into_iter().find(|&aux| {
        gather(&meta.props, aux).is_ok_and(|properties| properties.auxc.is_some_and(|aux| aux.kind == AuxKind::Alpha))
    });
    let alpha = alpha_id.map(|id| container.picture(id)).transpose()?;

    // A grid may leave its colour to its tiles. The container overrules the codec.
    let tile = targets(&meta.refs, id, RefKind::Dimg).first().map(|&id| gather(&meta.props, id)).transpose()?;
    let tile = tile.unwrap_or_default();
    let signal = properties.nclx.or(tile.nclx).map_or(coded, |nclx| Signal {
        primaries: nclx.primaries,
        transfer: nclx.transfer,
        matrix: nclx.matrix_code,
        full_range: nclx.range == Range::Full,
    });
    let tag = match properties.icc.or(tile.icc) {
        Some(icc) => Tag::Icc(icc.to_vec()),
        None => Tag::Cicp { primaries: signal.primaries, transfer: signal.transfer },
    };

    let mut raster = ycbcr::to_rgb(&frame, signal, alpha.as_ref().map(|(frame, signal)| (frame, signal.full_range)))?;
    if alpha.is_some() && !targets(&meta.refs, id, RefKind::Other(*b"prem")).is_empty() {
        raster.unpremultiply();
    }
    if let Some(size) = properties.ispe.filter(|size| size.width <= raster.width && size.height <= raster.height) {
        let (width, height) = check_dimensions(size.width.into(), size.height.into())?;
        raster = raster.crop(0, 0, width, height);
    }
    for transform in &properties.transforms {
        let exif_value = match *transform {
            Transform::Crop(aperture) => {
                let (left, top, width, height) = heic_rs::transform::crop_rect(raster.width, raster.height, aperture)?;
                raster = raster.crop(left, top, width, height);
                continue;
            }
            Transform::Rotate(anticlockwise) => [1, 8, 3, 6][usize::from(anticlockwise.degrees() / 90)],
            // The crate names the axes as the standard's first edition was read. Writers mean the opposite.
            Transform::Mirror(Mirror::LeftRight) => 4,
            Transform::Mirror(Mirror::TopBottom) => 2,
        };
        raster = Orientation::from_exif(exif_value).apply(raster);
    }

    // EXIF's orientation only repeats the container's.
    let decoded =
        Decoded { orientation: Orientation::default(), ..Decoded::new(raster, tag, Metadata::from_file(file)) };
    Ok(match container.frame_count() {
        Some(frames) => decoded.first_of(frames, "frames"),
        None => decoded.first_of(container.image_count(), "images"),
    })
}

struct Container<'a> {
    file: &'a [u8],
    meta: Meta<'a>,
}

impl Container<'_> {
    /// A coded picture, or a grid of them.
    fn picture(&self, id: u32) -> Result<(Frame, Signal)> {
        if !self.meta.item(id).is_some_and(|item| item.is_grid()) {
            return self.coded(id, MAX_PIXELS);
        }
        let layout = grid::parse(&self.meta.item_data(self.file, id)?)?;
        let (width, height) = check_dimensions(layout.output_width.into(), layout.output_height.into())?;
        let ids = targets(&self.meta.refs, id, RefKind::Dimg);
        grid::check_tiles(&layout, ids)?;
        // The last row and column may overhang, by less than a tile.
        let side = |whole: u32, tiles: u32| u64::from(whole / tiles.saturating_sub(1).max(1)).max(1024) + MAX_PADDING;
        let limit = side(width, layout.columns) * side(height, layout.rows);
        let tiles: Vec<_> = ids.par_iter().map(|&id| self.coded(id, limit)).collect::<Result<_>>()?;
        let (frames, signals): (Vec<_>, Vec<_>) = tiles.into_iter().unzip();
        Ok((grid::compose(&layout, &frames, MAX_PIXELS)?, signals[0]))
    }

    fn coded(&self, id: u32, limit: u64) -> Result<(Frame, Signal)> {
        let item = self.meta.item(id).ok_or(heic_rs::Error::MissingItem(id))?;
        let ItemProps { ispe, hvcc, .. } = gather(&self.meta.props, id)?;
        let size = ispe.ok_or(heic_rs::Error::MissingBox("ispe"))?;
        let (width, height) = check_dimensions(size.width.into(), size.height.into())?;
        // The codec has a size of its own, which must not be larger than the one just checked.
        let limit = limit.min((u64::from(width) + MAX_PADDING) * (u64::from(height) + MAX_PADDING));
        let data = self.meta.item_data(self.file, id)?;
        match &item.item_type {
            b"hvc1" => hevc::decode(&hvcc.ok_or(heic_rs::Error::MissingBox("hvcC"))?, &data, limit),
            b"av01" => av1::decode(data.into_owned(), limit),
            other => Err(Cause::unsupported(format_args!("a HEIF image of type {}", other.escape_ascii()))),
        }
    }

    /// The length of an animation's track.
    fn frame_count(&self) -> Option<usize> {
        let path = [b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsz"];
        let sizes = path
            .into_iter()
            .try_fold(self.file, |within, name| Some(BoxIter::new(within).find(name).ok()??.payload))?;
        Some(u32::from_be_bytes(*sizes.get(8..)?.first_chunk()?) as usize)
    }

    /// The pictures that are not a tile, a thumbnail or a map of another.
    fn image_count(&self) -> usize {
        let serves_another = |id: u32| {
            self.meta.refs.iter().any(|reference| match reference.kind {
                RefKind::Dimg => reference.to.contains(&id),
                RefKind::Thmb | RefKind::Auxl => reference.from == id,
                _ => false,
            })
        };
        let pictures = self.meta.items.iter().filter(|item| matches!(&item.item_type, b"hvc1" | b"av01" | b"grid"));
        pictures.filter(|item| !item.hidden && !serves_another(item.id)).count()
    }
}

impl From<heic_rs::Error> for Cause {
    fn from(error: heic_rs::Error) -> Self {
        match error {
            heic_rs::Error::Unsupported(what) => Self::unsupported(format_args!("this kind of HEIF ({what})")),
            error => Self::damaged(error),
        }
    }
}
