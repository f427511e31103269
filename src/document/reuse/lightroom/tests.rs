use super::*;
use crate::testing::{Pixels, recipe};

fn settings(attributes: &str, children: &str) -> Settings {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.xmp");
    let attributes: String = attributes
        .split(' ')
        .filter_map(|pair| pair.split_once('='))
        .map(|(name, value)| format!(" c:{name}='{value}'"))
        .collect();
    let text = format!(
        "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><rdf:Description \
         xmlns:c='http://ns.adobe.com/camera-raw-settings/1.0/'{attributes}>{children}</rdf:Description></rdf:RDF>"
    );
    std::fs::write(&file, text).unwrap();
    Settings::read(&file).unwrap()
}

#[test]
fn each_setting_reaches_its_slider_and_what_does_not_is_named() {
    let settings = settings(
        "Version=15.0 Exposure2012=+0.50 Contrast2012=0 Shadows2012=+30 Brightness=+50 SaturationAdjustmentAqua=-20 \
         SplitToningShadowHue=240 SplitToningShadowSaturation=15 Sharpness=50 SharpenDetail=25 SharpenEdgeMasking=40 \
         BlueHue=-10 RedHue=0 GrainAmount=20 GrainSize=25 WhiteBalance=Custom Temperature=5000 Vibrance=900",
        "<c:ToneCurvePV2012><rdf:Seq><rdf:li>0, 51</rdf:li><rdf:li>255, 255</rdf:li></rdf:Seq></c:ToneCurvePV2012>\
         <c:MaskGroupBasedCorrections><rdf:Seq><rdf:li c:What='Correction'/></rdf:Seq></c:MaskGroupBasedCorrections>",
    );
    let mut imported = Recipe::default();
    let left_out = settings.apply(&mut imported, Some(&Pixels::photo(9, 9, 1).picture()));
    let expected = [
        "exposure:ev=0.5,roll-off=100",
        "tone:shadows=30",
        "curves:master=0 0.2;1 1",
        "saturation:vibrance=100",
        "mixer:aqua-chroma=-20",
        "grading:shadows-hue=264,shadows-amount=15",
        "sharpen:amount=30",
        "grain:amount=20,size=2",
    ];
    assert_eq!(imported, recipe(&expected));
    assert_eq!(left_out, ["sharpen edge masking", "calibration", "a RAW's white balance", "masks"]);
}

#[test]
fn a_turned_crop_keeps_the_corners_that_lightroom_names() {
    let settings = settings("HasCrop=True CropLeft=0.2 CropTop=0.1 CropRight=0.7 CropBottom=0.9 CropAngle=5", "");
    let (photo, mut imported) = (Pixels::photo(600, 400, 1).picture(), Recipe::default());
    assert_eq!(settings.apply(&mut imported, Some(&photo)), [""; 0]);
    let map = imported.map_at(usize::MAX, photo.size());
    for (point, [x, y]) in [([0.0; 2], [0.2, 0.1]), (map.size.sides(), [0.7, 0.9])] {
        let place = map.place(point);
        assert!((place[0] - x).hypot(place[1] - y) < 0.003, "{place:?}");
    }
    assert!(settings.apply(&mut Recipe::default(), None).contains(&"the crop".to_owned()));
}
