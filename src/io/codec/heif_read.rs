//! HEIC and AVIF in: one container around two video codecs.

use heic_rs::boxes::BoxIter;
use heic_rs::hevc::Frame;
use heic_rs::meta::Meta;
use heic_rs::meta::iref::{RefKind, sources, targets};
use heic_rs::props::simple::AuxKind;
use heic_rs::props::{ItemProps, gather};
use heic_rs::{Mirror, Range, Transform, grid};
use rayon::prelude::*;

use super::ycbcr::{self, Signal, VideoPicture};
use super::{Decoded, av1};
use crate::io::color::Tag;
use crate::io::error::{Cause, Result};
use crate::io::orientation::Orientation;
use crate::io::raster::check_dimensions;
use crate::io::{MAX_PIXELS, Metadata, Raster};

/// Codecs pad a picture to whole blocks of at most this side.
const MAX_PADDING: u64 = 128;

/// Whether a file that starts with an `ftyp` box holds pictures, not video.
pub fn has_image_brand(head: &[u8]) -> bool {
    let len = head.first_chunk().map_or(0, |len| u32::from_be_bytes(*len) as usize);
    let mut brands = head[..len.min(head.len())].chunks_exact(4).skip(2);
    brands.any(|brand| matches!(brand, b"mif1" | b"msf1" | b"heic" | b"heix" | b"avif" | b"avis"))
}

pub fn decode(file: &[u8]) -> Result<Decoded> {
    // Phones append data of their own, so boxes are checked only as far as the pixels.
    BoxIter::new(file).find(b"mdat")?;
    let container = Container::new(file)?;
    let id = container.meta.primary;
    let properties = gather(&container.meta.props, id)?;
    let color = container.picture_as_described(id)?;
    let alpha = container.alpha(id)?;

    // A grid may leave its colour to its tiles.
    let first_tile = container.first_tile(id);
    let tile_properties = gather(&container.meta.props, first_tile)?;
    let tag = match properties.icc.or(tile_properties.icc) {
        Some(icc) => Tag::Icc(icc.to_vec()),
        None => Tag::Cicp { primaries: color.signal.primaries, transfer: color.signal.transfer },
    };

    let mut raster = ycbcr::to_rgb(&color, alpha.as_ref())?;
    if alpha.is_some() && (container.is_premultiplied(id) || container.is_premultiplied(first_tile)) {
        raster.unpremultiply();
    }
    let raster = crop_and_turn(raster, &properties)?;

    // EXIF's orientation only repeats the container's.
    let decoded =
        Decoded { orientation: Orientation::default(), ..Decoded::new(raster, tag, Metadata::from_file(file)) };
    Ok(match container.frame_count() {
        Some(frames) => decoded.first_of(frames, "frames"),
        None => decoded.first_of(container.image_count(), "images"),
    })
}

pub(super) fn crop_and_turn(mut raster: Raster, properties: &ItemProps) -> Result<Raster> {
    if let Some(size) = properties.ispe
        && size.width <= raster.width
        && size.height <= raster.height
    {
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
    Ok(raster)
}

pub(super) struct Container<'a> {
    pub file: &'a [u8],
    pub meta: Meta<'a>,
}

impl<'a> Container<'a> {
    pub fn new(file: &'a [u8]) -> Result<Self> {
        Ok(Self { file, meta: heic_rs::meta::parse(file)? })
    }

    /// With the colour signal of the container, which overrules the codec's.
    pub fn picture_as_described(&self, id: u32) -> Result<VideoPicture> {
        let mut picture = self.picture(id)?;
        let own = gather(&self.meta.props, id)?.nclx;
        if let Some(nclx) = own.or(gather(&self.meta.props, self.first_tile(id))?.nclx) {
            picture.signal = Signal {
                primaries: nclx.primaries,
                transfer: nclx.transfer,
                matrix: nclx.matrix_code,
                full_range: nclx.range == Range::Full,
            };
        }
        Ok(picture)
    }

    /// The picture itself, if it is not a grid.
    fn first_tile(&self, id: u32) -> u32 {
        self.tiles(id).first().copied().unwrap_or(id)
    }

    fn is_grid(&self, id: u32) -> bool {
        self.meta.item(id).is_some_and(|item| item.is_grid())
    }

    fn tiles(&self, grid_id: u32) -> &[u32] {
        targets(&self.meta.refs, grid_id, RefKind::Dimg)
    }

    fn is_premultiplied(&self, id: u32) -> bool {
        !targets(&self.meta.refs, id, RefKind::Other(*b"prem")).is_empty()
    }

    fn picture(&self, id: u32) -> Result<VideoPicture> {
        if self.is_grid(id) { self.compose(id, self.tiles(id)) } else { self.decode_item(id, MAX_PIXELS) }
    }

    /// A picture's alpha. A grid has one for the whole, or one for each tile.
    fn alpha(&self, id: u32) -> Result<Option<VideoPicture>> {
        if let Some(alpha_id) = self.alpha_id(id) {
            return self.picture(alpha_id).map(Some);
        }
        let tile_alphas: Vec<u32> = self.tiles(id).iter().filter_map(|&tile| self.alpha_id(tile)).collect();
        if tile_alphas.is_empty() {
            return Ok(None);
        }
        if tile_alphas.len() < self.tiles(id).len() {
            return Err(Cause::unsupported("a HEIF grid in which only some tiles have alpha"));
        }
        self.compose(id, &tile_alphas).map(Some)
    }

    fn alpha_id(&self, id: u32) -> Option<u32> {
        let is_alpha = |&auxiliary: &u32| {
            let role = gather(&self.meta.props, auxiliary).ok().and_then(|properties| properties.auxc);
            role.is_some_and(|role| role.kind == AuxKind::Alpha)
        };
        sources(&self.meta.refs, id, RefKind::Auxl).into_iter().find(is_alpha)
    }

    /// Decodes `tile_ids`, and lays them out as the grid says.
    fn compose(&self, grid_id: u32, tile_ids: &[u32]) -> Result<VideoPicture> {
        let layout = grid::parse(&self.meta.item_data(self.file, grid_id)?)?;
        let (width, height) = check_dimensions(layout.output_width.into(), layout.output_height.into())?;
        grid::check_tiles(&layout, tile_ids)?;
        // The last row and column may overhang, by less than a tile.
        let side = |whole: u32, tiles: u32| u64::from(whole / tiles.saturating_sub(1).max(1)).max(1024) + MAX_PADDING;
        let max_pixels = side(width, layout.columns) * side(height, layout.rows);
        let tiles: Vec<VideoPicture> =
            tile_ids.par_iter().map(|&id| self.decode_item(id, max_pixels)).collect::<Result<_>>()?;
        let signal = tiles[0].signal;
        let frames: Vec<Frame> = tiles.into_iter().map(|tile| tile.frame).collect();
        Ok(VideoPicture { frame: grid::compose(&layout, &frames, MAX_PIXELS)?, signal })
    }

    fn decode_item(&self, id: u32, max_pixels: u64) -> Result<VideoPicture> {
        let item = self.meta.item(id).ok_or(heic_rs::Error::MissingItem(id))?;
        let properties = gather(&self.meta.props, id)?;
        let size = properties.ispe.ok_or(heic_rs::Error::MissingBox("ispe"))?;
        let (width, height) = check_dimensions(size.width.into(), size.height.into())?;
        // The codec has a size of its own, which must not be larger than the one just checked.
        let max_pixels = max_pixels.min((u64::from(width) + MAX_PADDING) * (u64::from(height) + MAX_PADDING));
        let data = self.meta.item_data(self.file, id)?;
        let picture = match &item.item_type {
            #[cfg(feature = "heic")]
            b"hvc1" => {
                let config = properties.hvcc.ok_or(heic_rs::Error::MissingBox("hvcC"))?;
                super::hevc::decode(&config, &data, max_pixels)?
            }
            #[cfg(not(feature = "heic"))]
            b"hvc1" => {
                return Err(Cause::other("it is a HEIC file, and this build was made without the `heic` feature"));
            }
            b"av01" => av1::decode(&data, max_pixels)?,
            other => return Err(Cause::unsupported(format_args!("a HEIF image of type {}", other.escape_ascii()))),
        };
        picture.frame.validate()?;
        Ok(picture)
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
