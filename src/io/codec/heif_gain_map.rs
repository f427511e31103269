//! The gain map of a HEIC or an AVIF file, which is another item in the container.

use heic_rs::Transform;
use heic_rs::meta::iref::{RefKind, sources, targets};
use heic_rs::props::gather;

use super::heif_read::{Container, crop_and_turn};
use super::ycbcr;
use crate::io::Raster;
use crate::io::error::Result as IoResult;
use crate::io::gain_map::{GainMap, Unusable, apple, iso};
use crate::io::metadata::xmp::Xmp;

pub fn read(file: &[u8]) -> Result<Option<GainMap>, Unusable> {
    let Ok(container) = Container::new(file) else { return Ok(None) };
    let photo = container.meta.primary;
    let (id, meaning) = if let Some((description, map)) = standard_map(&container, photo) {
        let data = container.meta.item_data(file, description).map_err(|_| Unusable::Description)?;
        match data.split_first() {
            Some((0, description)) => (map, iso::read(description)?),
            _ => return Err(Unusable::Version),
        }
    } else if let Some(map) = apple_map(&container, photo) {
        let xmp = Xmp::parse(&about(&container, map, b"mime"));
        (map, apple::read(&xmp, &about(&container, photo, b"Exif").concat())?)
    } else {
        return Ok(None);
    };
    let raster = upright(&container, id, photo).map_err(|_| Unusable::Image)?;
    Ok(Some(GainMap { raster, meaning }))
}

/// The `tmap` item that is derived from the photo and a map, and that map.
fn standard_map(container: &Container, photo: u32) -> Option<(u32, u32)> {
    let mut derived = container.meta.items.iter().filter(|item| &item.item_type == b"tmap");
    derived.find_map(|item| match *targets(&container.meta.refs, item.id, RefKind::Dimg) {
        [base, map] if base == photo => Some((item.id, map)),
        _ => None,
    })
}

fn apple_map(container: &Container, photo: u32) -> Option<u32> {
    sources(&container.meta.refs, photo, RefKind::Auxl).into_iter().find(|&id| {
        let role = gather(&container.meta.props, id).ok().and_then(|properties| properties.auxc);
        role.is_some_and(|role| role.urn == apple::IMAGE_TYPE)
    })
}

/// The content of each item of this type that describes the image `id`.
fn about(container: &Container, id: u32, item_type: &[u8; 4]) -> Vec<Vec<u8>> {
    let meta = &container.meta;
    let items = sources(&meta.refs, id, RefKind::Cdsc).into_iter().filter_map(|id| meta.item(id));
    let wanted = items.filter(|item| &item.item_type == item_type);
    wanted.filter_map(|item| Some(meta.item_data(container.file, item.id).ok()?.to_vec())).collect()
}

/// A map that does not say how it is turned is turned as the photo is.
fn upright(container: &Container, map: u32, photo: u32) -> IoResult<Raster> {
    let is_turn = |transform: &Transform| !matches!(transform, Transform::Crop(_));
    let mut properties = gather(&container.meta.props, map)?;
    if !properties.transforms.iter().any(is_turn) {
        properties.transforms.extend(gather(&container.meta.props, photo)?.transforms.into_iter().filter(is_turn));
    }
    crop_and_turn(ycbcr::to_rgb(&container.picture_as_described(map)?, None)?, &properties)
}
