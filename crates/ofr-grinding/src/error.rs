//! Why a set-up is refused.

use std::ops::RangeInclusive;

/// A set-up that cannot be simulated. Each message names the parameter and the cure; the caller adds the row.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("{parameter} is {value:?}: give a value from {low} to {high} ({unit})")]
    OutOfRange { parameter: &'static str, value: f64, low: f64, high: f64, unit: &'static str },

    #[error("revolutions is {value:?}: give the turns that the work makes during the infeed, a whole number from 1 up")]
    NotWholeRevolutions { value: f64 },

    #[error(
        "work_height is {height} mm, where wheels of this size cannot hold the work: \
         keep it within {limit:.1} mm of the line of wheel centres"
    )]
    OutsideWheels { height: f64, limit: f64 },

    #[error(
        "blade_angle {blade_angle}° with work_height {height} mm puts the blade {position:.1}° from the grinding \
         contact, and the models need more than {limit:.1}°: lower blade_angle or work_height"
    )]
    BladeNearGrindingWheel { blade_angle: f64, height: f64, position: f64, limit: f64 },

    #[error(
        "blade_angle {blade_angle}° with work_height {height} mm leaves no vee between the blade and the control \
         wheel to seat the work: bring blade_angle and work_height nearer to 0"
    )]
    NoSeat { blade_angle: f64, height: f64 },

    #[error(
        "feed_velocity {feed_velocity} mm/s cuts {depth:.3} mm a turn, and the models hold up to {limit:.3} mm on \
         this work_diameter: lower feed_velocity or raise control_wheel_speed"
    )]
    CutTooDeep { feed_velocity: f64, depth: f64, limit: f64 },

    #[error(
        "revolutions {revolutions} at {depth:.5} mm a turn would grind the whole work away: \
         lower revolutions or feed_velocity"
    )]
    WorkGroundAway { revolutions: u32, depth: f64 },

    #[error(
        "revolutions and spark_out_revolutions come to {turns}, which would take too long to simulate: \
         use at most {limit}, or fewer profile_elements than {elements}"
    )]
    TooLong { turns: u64, limit: u64, elements: u32 },

    #[error("the blank has {found} elements but profile_elements is {expected}: make them equal")]
    BlankSize { found: usize, expected: u32 },

    #[error("a profile is empty or holds a value that is not finite: give each element's loss of radius in mm")]
    InvalidProfile,

    #[error("the lobes of this unstable set-up grew without bound: change work_height or lower revolutions")]
    Diverged,
}

/// Refuses a value outside `range`, and so every value that is not finite.
pub(crate) fn check_range(
    parameter: &'static str,
    value: f64,
    range: RangeInclusive<f64>,
    unit: &'static str,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::OutOfRange { parameter, value, low: *range.start(), high: *range.end(), unit })
}
