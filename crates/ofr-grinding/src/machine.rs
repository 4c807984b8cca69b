//! What stays the same from part to part.

use serde::{Deserialize, Serialize};

use crate::error::{Error, check_range};

/// The machine, its wheel and the constants of the models.
///
/// When deserialized, a field that is left out keeps its default and an unknown field is an error. The defaults
/// approximate the thesis's machine, whose values are not published.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Machine {
    /// Speed of the grinding wheel, in rpm.
    pub grinding_wheel_speed: f64,
    /// Mass of the one mode of vibration, which acts along the normal force, in kg.
    pub modal_mass: f64,
    /// Stiffness of that mode, in N/mm.
    pub modal_stiffness: f64,
    /// Damping of that mode, in N·s/mm.
    pub modal_damping: f64,
    /// Diameter of a grit, in mm.
    pub grit_diameter: f64,
    /// Share of the wheel's volume that is abrasive.
    pub abrasive_fraction: f64,
    /// How much the contact lengthens under load, in mm²/N.
    pub contact_constant: f64,
    /// Length over which the edge force acts, in mm. It sets the pressure below which nothing is cut.
    pub edge_length: f64,
    /// Overlap of wheel and work when the simulator starts, in mm.
    pub starting_overlap: f64,
    /// Turns without infeed at the end of each part.
    pub spark_out_revolutions: u32,
    /// Points around the work's circumference, and so steps in a turn.
    pub profile_elements: u32,
}

impl Default for Machine {
    fn default() -> Self {
        Self {
            grinding_wheel_speed: 1700.0,
            // An effective mode fitted to the thesis's rows: a real machine has far less damping.
            modal_mass: 110.0,
            modal_stiffness: 30_000.0,
            modal_damping: 45.0,
            grit_diameter: 0.06,
            abrasive_fraction: 0.5,
            contact_constant: 0.006,
            edge_length: 5.0,
            starting_overlap: 0.000_25,
            spark_out_revolutions: 0,
            profile_elements: 1800,
        }
    }
}

impl Machine {
    /// Checks each field. [`Setup::new`](crate::Setup::new) does so too; call this first to blame the machine's file
    /// and not a row.
    ///
    /// # Errors
    /// For the first field that is outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check_range("grinding_wheel_speed", self.grinding_wheel_speed, 1.0..=1e6, "rpm")?;
        check_range("modal_mass", self.modal_mass, 0.001..=1e6, "kg")?;
        check_range("modal_stiffness", self.modal_stiffness, 1.0..=1e9, "N/mm")?;
        check_range("modal_damping", self.modal_damping, 0.0..=1e6, "N·s/mm")?;
        check_range("grit_diameter", self.grit_diameter, 0.0001..=10.0, "mm")?;
        check_range("abrasive_fraction", self.abrasive_fraction, 0.001..=1.0, "share of the volume")?;
        check_range("contact_constant", self.contact_constant, 0.0..=100.0, "mm²/N")?;
        check_range("edge_length", self.edge_length, 0.001..=1000.0, "mm")?;
        check_range("starting_overlap", self.starting_overlap, 0.0..=1.0, "mm")?;
        check_range("profile_elements", self.profile_elements.into(), 360.0..=18_000.0, "elements")?;
        let most_spark_out = (self.most_turns() - 1) as f64;
        check_range("spark_out_revolutions", self.spark_out_revolutions.into(), 0.0..=most_spark_out, "turns")
    }

    /// The longest run that is accepted. A turn has N steps and at worst the wheel touches N/6 elements in each, so
    /// a limit on turns × N² bounds the time however unstable the part proves to be.
    pub(crate) fn most_turns(&self) -> u64 {
        const MOST_WORK: u64 = 20_000 * 1800 * 1800;
        MOST_WORK / u64::from(self.profile_elements).pow(2)
    }

    /// The modal mass in tonnes, which is N·s²/mm.
    pub(crate) fn modal_tonnes(&self) -> f64 {
        self.modal_mass / 1000.0
    }
}
