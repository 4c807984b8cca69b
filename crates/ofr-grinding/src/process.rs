//! The settings of one part.

use std::ops::RangeInclusive;

use crate::error::{Error, check_range};

/// The twelve settings of one part, in the units of the table.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Process {
    /// Height of the work's centre above the line of wheel centres, in mm.
    pub work_height: f64,
    /// Slope of the top of the work rest blade, in degrees.
    pub blade_angle: f64,
    /// Speed at which the gap between the wheels closes, in mm/s.
    pub feed_velocity: f64,
    /// Turns that the work makes during the infeed.
    pub revolutions: u32,
    /// Length of the work that is ground, in mm.
    pub work_length: f64,
    /// Diameter of the work, in mm.
    pub work_diameter: f64,
    /// Diameter of the grinding wheel, in mm.
    pub grinding_wheel_diameter: f64,
    /// Diameter of the control (regulating) wheel, in mm.
    pub control_wheel_diameter: f64,
    /// Speed of the control wheel, in rpm.
    pub control_wheel_speed: f64,
    /// Specific energy of the cut, in N/mm² (1 J/mm³ is 1000 N/mm²).
    pub specific_energy: f64,
    /// Force per length of work that rubs without cutting, in N/mm.
    pub edge_force: f64,
    /// Stiffness of the mounting of one grit, in N/mm.
    pub grit_stiffness: f64,
}

/// Far wider than any real machine needs, yet narrow enough that no derived quantity overflows.
const RANGES: [RangeInclusive<f64>; 12] = [
    -1e4..=1e4,
    -90.0..=90.0,
    1e-6..=100.0,
    1.0..=u32::MAX as f64,
    0.01..=1e4,
    0.01..=1e4,
    1.0..=1e4,
    1.0..=1e4,
    0.01..=1e4,
    1.0..=1e7,
    0.0..=1e4,
    0.01..=1e6,
];

impl Process {
    /// The names of the table's columns, in the order of [`Process::to_row`].
    pub const COLUMNS: [&'static str; 12] = [
        "work_height",
        "blade_angle",
        "feed_velocity",
        "revolutions",
        "work_length",
        "work_diameter",
        "grinding_wheel_diameter",
        "control_wheel_diameter",
        "control_wheel_speed",
        "specific_energy",
        "edge_force",
        "grit_stiffness",
    ];

    /// The unit of each of [`Process::COLUMNS`].
    pub const UNITS: [&'static str; 12] =
        ["mm", "degrees", "mm/s", "turns", "mm", "mm", "mm", "mm", "rpm", "N/mm²", "N/mm", "N/mm"];

    /// A typical part, from the middle of the sampled ranges.
    pub const REFERENCE: Self = Self {
        work_height: 10.0,
        blade_angle: 30.0,
        feed_velocity: 0.01,
        revolutions: 30,
        work_length: 80.0,
        work_diameter: 30.0,
        grinding_wheel_diameter: 400.0,
        control_wheel_diameter: 275.0,
        control_wheel_speed: 20.0,
        specific_energy: 25_000.0,
        edge_force: 2.5,
        grit_stiffness: 400.0,
    };

    /// Reads values in the order of [`Process::COLUMNS`].
    ///
    /// # Errors
    /// If `revolutions` is not a count. [`Setup::new`](crate::Setup::new) checks everything else.
    pub fn from_row(row: [f64; 12]) -> Result<Self, Error> {
        let revolutions = row[3] as u32;
        if f64::from(revolutions) != row[3] {
            return Err(Error::NotWholeRevolutions { value: row[3] });
        }
        Ok(Self {
            work_height: row[0],
            blade_angle: row[1],
            feed_velocity: row[2],
            revolutions,
            work_length: row[4],
            work_diameter: row[5],
            grinding_wheel_diameter: row[6],
            control_wheel_diameter: row[7],
            control_wheel_speed: row[8],
            specific_energy: row[9],
            edge_force: row[10],
            grit_stiffness: row[11],
        })
    }

    /// The values in the order of [`Process::COLUMNS`].
    pub fn to_row(&self) -> [f64; 12] {
        [
            self.work_height,
            self.blade_angle,
            self.feed_velocity,
            f64::from(self.revolutions),
            self.work_length,
            self.work_diameter,
            self.grinding_wheel_diameter,
            self.control_wheel_diameter,
            self.control_wheel_speed,
            self.specific_energy,
            self.edge_force,
            self.grit_stiffness,
        ]
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        if self.revolutions == 0 {
            return Err(Error::NotWholeRevolutions { value: 0.0 });
        }
        for (column, (value, range)) in self.to_row().into_iter().zip(RANGES).enumerate() {
            check_range(Self::COLUMNS[column], value, range, Self::UNITS[column])?;
        }
        Ok(())
    }
}
