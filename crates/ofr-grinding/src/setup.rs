//! A checked pair of process and machine, and the quantities that follow from it.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_6, PI, TAU};

use libm::{asin, cbrt, sin};

use crate::{Error, Machine, Process, Profile};

/// Neither model lets the wheel act further than this from the centre of the contact, in radians.
pub(crate) const WIDEST_REACH: f64 = FRAC_PI_6;

/// A process on a machine that has passed every check, ready for the models.
#[derive(Debug, Clone, PartialEq)]
pub struct Setup {
    pub(crate) process: Process,
    pub(crate) machine: Machine,
    pub(crate) quantities: Quantities,
    pub(crate) blank: Profile,
}

/// The geometry and the steady cut of a set-up.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Quantities {
    /// β: the angle between the tangents at the two wheels, in radians.
    pub tangent_angle: f64,
    /// α: the angle from the grinding contact to the blade, in radians.
    pub blade_position: f64,
    /// K1: how much deeper the wheel cuts per unit of radius missing at the blade.
    pub blade_gain: f64,
    /// K2: how much shallower it cuts per unit of radius missing at the control wheel.
    pub control_wheel_gain: f64,
    /// Speed of the work, in turns a second.
    pub work_speed: f64,
    /// Surface speed of the grinding wheel, in mm/s.
    pub cutting_speed: f64,
    /// Infeed per turn of the work, in mm.
    pub feed_per_turn: f64,
    /// Loss of radius per turn in the steady state, in mm.
    pub depth_of_cut: f64,
    /// Diameter of the wheel that would have the same contact with a flat work, in mm.
    pub equivalent_diameter: f64,
    /// Normal force per depth of cut, in N/mm.
    pub cutting_stiffness: f64,
    /// Pressure per elastic overlap of wheel and work, in N/mm³.
    pub bedding: f64,
    /// Length of the loaded contact, in mm.
    pub contact_length: f64,
    /// Stiffness of the whole contact, in N/mm.
    pub contact_stiffness: f64,
    /// K: the share of a commanded depth that one turn removes.
    pub elasticity: f64,
}

impl Setup {
    /// Checks a process on a machine. The blank is round.
    ///
    /// # Errors
    /// If a value is outside its range, the geometry cannot hold the work, the cut is beyond the models, or a
    /// simulation would take too long.
    pub fn new(process: &Process, machine: &Machine) -> Result<Self, Error> {
        machine.validate()?;
        process.validate()?;
        check_height(process)?;
        let setup = Self {
            process: *process,
            machine: *machine,
            quantities: Quantities::new(process, machine),
            blank: Profile::new(vec![0.0; machine.profile_elements as usize])?,
        };
        setup.check_blade()?;
        setup.check_duration()?;
        setup.check_cut()?;
        Ok(setup)
    }

    /// Starts the models from `blank` instead of a round work.
    ///
    /// # Errors
    /// Unless `blank` has [`Machine::profile_elements`] elements.
    pub fn with_blank(self, blank: Profile) -> Result<Self, Error> {
        let found = blank.radius_loss().len();
        if found != self.n_elements() {
            return Err(Error::BlankSize { found, expected: self.machine.profile_elements });
        }
        Ok(Self { blank, ..self })
    }

    /// The geometry and the steady cut.
    pub fn quantities(&self) -> &Quantities {
        &self.quantities
    }

    pub(crate) fn n_elements(&self) -> usize {
        self.machine.profile_elements as usize
    }

    pub(crate) fn n_turns(&self) -> u64 {
        u64::from(self.process.revolutions) + u64::from(self.machine.spark_out_revolutions)
    }

    /// The angle between neighbouring elements, in radians.
    pub(crate) fn pitch(&self) -> f64 {
        TAU / f64::from(self.machine.profile_elements)
    }

    fn check_blade(&self) -> Result<(), Error> {
        let Process { blade_angle, work_height: height, .. } = self.process;
        let Quantities { blade_position, tangent_angle, .. } = self.quantities;
        let nearest = WIDEST_REACH + 2.0 * self.pitch();
        if blade_position <= nearest {
            let (position, limit) = (blade_position.to_degrees(), nearest.to_degrees());
            return Err(Error::BladeNearGrindingWheel { blade_angle, height, position, limit });
        }
        // The gains divide by the sine of this angle, so it must keep clear of 0 and of a half turn.
        let vee = blade_position + tangent_angle;
        if !(1.0..179.0).contains(&vee.to_degrees()) {
            return Err(Error::NoSeat { blade_angle, height });
        }
        Ok(())
    }

    fn check_duration(&self) -> Result<(), Error> {
        let (turns, limit) = (self.n_turns(), self.machine.most_turns());
        if turns > limit {
            return Err(Error::TooLong { turns, limit, elements: self.machine.profile_elements });
        }
        Ok(())
    }

    fn check_cut(&self) -> Result<(), Error> {
        let Process { feed_velocity, revolutions, work_diameter, .. } = self.process;
        let depth = self.quantities.depth_of_cut;
        let longest_arc = WIDEST_REACH * work_diameter / 2.0;
        let limit = longest_arc * longest_arc / self.quantities.equivalent_diameter;
        if depth > limit {
            return Err(Error::CutTooDeep { feed_velocity, depth, limit });
        }
        if depth * f64::from(revolutions) >= work_diameter / 2.0 {
            return Err(Error::WorkGroundAway { revolutions, depth });
        }
        Ok(())
    }
}

/// Keeps each wheel's contact within 45° of the line of centres, and so the tangent angle within 90°.
fn check_height(process: &Process) -> Result<(), Error> {
    let smaller_wheel = process.grinding_wheel_diameter.min(process.control_wheel_diameter);
    let limit = (process.work_diameter + smaller_wheel) / 2.0 * std::f64::consts::FRAC_1_SQRT_2;
    if process.work_height.abs() >= limit {
        return Err(Error::OutsideWheels { height: process.work_height, limit });
    }
    Ok(())
}

impl Quantities {
    fn new(process: &Process, machine: &Machine) -> Self {
        let Process { work_diameter, work_length, grinding_wheel_diameter, control_wheel_diameter, .. } = *process;
        let elevation = |wheel_diameter: f64| asin(2.0 * process.work_height / (wheel_diameter + work_diameter));
        let tangent_angle = elevation(grinding_wheel_diameter) + elevation(control_wheel_diameter);
        let blade_position = FRAC_PI_2 - process.blade_angle.to_radians() - elevation(grinding_wheel_diameter);
        let blade_gain = sin(tangent_angle) / sin(blade_position + tangent_angle);
        let control_wheel_gain = sin(blade_position) / sin(blade_position + tangent_angle);

        let work_speed = process.control_wheel_speed * control_wheel_diameter / (60.0 * work_diameter);
        let cutting_speed = PI * grinding_wheel_diameter * machine.grinding_wheel_speed / 60.0;
        let feed_per_turn = process.feed_velocity / work_speed;
        let depth_of_cut = feed_per_turn / (1.0 - blade_gain + control_wheel_gain);
        let equivalent_diameter = work_diameter * grinding_wheel_diameter / (work_diameter + grinding_wheel_diameter);

        let cutting_stiffness = process.specific_energy * work_length * PI * work_diameter * work_speed / cutting_speed;
        let grits_per_mm = cbrt(machine.abrasive_fraction) / machine.grit_diameter;
        let bedding = process.grit_stiffness * grits_per_mm * grits_per_mm;
        let flattening = 1.0 + machine.contact_constant * cutting_stiffness / work_length;
        let contact_length = (equivalent_diameter * depth_of_cut * flattening).sqrt();
        let contact_stiffness = bedding * contact_length * work_length;
        let compliance = 1.0 / machine.modal_stiffness + 1.0 / contact_stiffness;
        Self {
            tangent_angle,
            blade_position,
            blade_gain,
            control_wheel_gain,
            work_speed,
            cutting_speed,
            feed_per_turn,
            depth_of_cut,
            equivalent_diameter,
            cutting_stiffness,
            bedding,
            contact_length,
            contact_stiffness,
            elasticity: 1.0 / (1.0 + cutting_stiffness * compliance),
        }
    }

    /// The angle from the grinding contact to the control wheel, in radians.
    pub(crate) fn control_wheel_position(&self) -> f64 {
        PI - self.tangent_angle
    }
}
