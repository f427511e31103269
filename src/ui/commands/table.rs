//! Which command is in which menu. The palette and the shortcut sheet read this too.

use crate::document::merge::Kind;
use crate::document::{Label as Color, Order, Show};
use crate::ui::action::Command::{self, *};
use crate::ui::action::PhotoCommand::*;
use crate::ui::action::ShootCommand::*;
use crate::ui::action::SideTab;

pub struct Menu {
    pub title: &'static str,
    /// A line stands between two groups.
    pub groups: &'static [&'static [Command]],
}

pub const MENUS: [Menu; 9] = [
    Menu {
        title: "File",
        groups: &[
            &[Open, OpenFolder, Browse, Paste, Sample],
            &[Export, ExportShown, CancelExports, CopyPicture],
            &[Shoot(Rename), Shoot(Move), Shoot(TrashRejects)],
            &[Shoot(ImportEdits), ImportPreset, ImportPresetFolder, Shoot(KeepXmp)],
            &[Quit],
        ],
    },
    Menu {
        title: "Edit",
        groups: &[
            &[Undo, Redo],
            &[CopyEdit, CopySteps, PasteEdit],
            &[AddStep, TestStrip, ResetAll],
            &[SavePreset, Snapshot, CompareSnapshots],
            &[Shoot(MakeCopy), Shoot(DeleteCopy)],
        ],
    },
    Menu {
        title: "Photo",
        groups: &[
            &[Photo(Auto), Brighter, Darker, Photo(PickWhite), Photo(DragCurve), Photo(DragMixer)],
            &[CameraLook, NeutralLook, MatchToFile],
            &[
                Photo(Crop),
                Photo(Level),
                Photo(Upright),
                Photo(TurnLeft),
                Photo(TurnRight),
                Photo(FlipAcross),
                Photo(FlipDown),
            ],
            &[Photo(Clipping)],
            &[EmbeddedPreview, Shoot(SwitchTwin)],
        ],
    },
    Menu {
        title: "Tools",
        groups: &[
            &[
                Photo(Subject),
                Photo(Background),
                Photo(Sky),
                Photo(Object),
                Photo(Gradient),
                Photo(Radial),
                Photo(Brush),
            ],
            &[Photo(Remove), Photo(Heal), Photo(BlurBackground), Photo(CutOut)],
            MARK_UP,
            &[Photo(ShowMask), Photo(ShowDust), GetModel],
        ],
    },
    Menu {
        title: "Shoot",
        groups: &[
            &[Grid, Shoot(Compare), Previous, Next],
            &[SelectAll, SelectNone],
            &[ShareLook, MatchToCurrent],
            MERGES,
            &[Shoot(Subfolders), Shoot(GroupBursts), Shoot(FoldBursts)],
            ORDERS,
        ],
    },
    Menu {
        title: "Marks",
        groups: &[
            &[Stars(0), Stars(1), Stars(2), Stars(3), Stars(4), Stars(5), Reject],
            &[
                Shoot(Label(Color::Red)),
                Shoot(Label(Color::Yellow)),
                Shoot(Label(Color::Green)),
                Shoot(Label(Color::Blue)),
                Shoot(Label(Color::Purple)),
            ],
            &[Shoot(Advance)],
            FILTERS,
            &[Shoot(Find), Shoot(ClearFilter)],
        ],
    },
    Menu {
        title: "View",
        groups: &[
            &[Fit, ActualSize, ZoomIn, ZoomOut],
            &[Before, Split, ShowFocus],
            &[Side(SideTab::Presets), Side(SideTab::History), Side(SideTab::Info), Side(SideTab::Profiler), Filmstrip],
            &[FullScreen, LargerInterface, SmallerInterface],
            &[SoftProof, GamutWarning, ProofProfile],
            &[DisplayProfile, SrgbDisplay],
        ],
    },
    Menu { title: "Device", groups: &[&[NewKernel], &[Probe, SaveTrace, SelfTest]] },
    Menu { title: "Help", groups: &[&[Palette, Shortcuts], &[About]] },
];

/// Commands that are in no menu, because a click does the same.
pub const KEYS_ONLY: Menu = Menu {
    title: "Moving about",
    groups: &[&[
        Develop,
        First,
        Last,
        Above,
        Below,
        SelectPrevious,
        SelectNext,
        Pan(-1, 0),
        Pan(1, 0),
        Pan(0, -1),
        Pan(0, 1),
        Dismiss,
    ]],
};

pub const MARK_UP: &[Command] =
    &[Photo(Text), Photo(Shape), Photo(BlackOut), Photo(Pixelate), PlaceImage, Photo(Border)];

pub const FILTERS: &[Command] = &[
    Filter(Show::All),
    Filter(Show::Stars(1)),
    Filter(Show::Stars(2)),
    Filter(Show::Stars(3)),
    Filter(Show::Stars(4)),
    Filter(Show::Stars(5)),
    Filter(Show::Kept),
    Filter(Show::Unmarked),
    Filter(Show::Rejected),
    Filter(Show::Outdated),
];

const MERGES: &[Command] = &[
    Shoot(Merge(None)),
    Shoot(Merge(Some(Kind::Hdr))),
    Shoot(Merge(Some(Kind::Focus))),
    Shoot(Merge(Some(Kind::Panorama))),
];

pub const ORDERS: &[Command] =
    &[Shoot(Sort(Order::Name)), Shoot(Sort(Order::Taken)), Shoot(Sort(Order::Stars)), Shoot(Sort(Order::LastEdit))];

pub fn all() -> impl Iterator<Item = Command> {
    MENUS.into_iter().chain([KEYS_ONLY]).flat_map(|menu| menu.groups.iter().copied().flatten().copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_commands_share_a_shortcut() {
        let bindings: Vec<_> =
            all().flat_map(|command| command.shortcuts().iter().map(move |keys| (keys, command))).collect();
        for (index, (keys, command)) in bindings.iter().enumerate() {
            assert_eq!(bindings[..index].iter().find(|(other, _)| other == keys), None, "{command:?}");
        }
    }
}
