use super::*;
use crate::{Machine, sample};

/// The model as its equations read: every element within reach in every step, and the force by bisection.
fn simulate_plainly(setup: &Setup) -> Vec<f64> {
    let Setup { process, machine, quantities, .. } = setup;
    let (n, pitch) = (setup.n_elements() as i64, setup.pitch());
    let (stiffness, damping) = (machine.modal_stiffness, machine.modal_damping);
    let dt = 1.0 / (quantities.work_speed * n as f64);
    let wear = 1.0 / (1.0 + process.specific_energy / (quantities.bedding * dt * quantities.cutting_speed));
    let threshold = process.edge_force / (machine.edge_length * quantities.bedding);
    let bed = quantities.bedding * process.work_length * pitch * process.work_diameter / 2.0;
    let sag = (pitch * process.work_diameter / 2.0).powi(2) / quantities.equivalent_diameter;
    let mass = machine.modal_tonnes() + damping * dt / 2.0 + stiffness * dt * dt / 4.0;
    let compliance = dt * dt / (4.0 * mass);

    let index = |step: i64| step.rem_euclid(n) as usize;
    let mut losses = setup.blank.radius_loss().to_vec();
    let (mut deflection, mut velocity, mut acceleration) = (0.0, 0.0, 0.0);
    for step in 0..setup.n_turns() as i64 * n {
        let behind = |angle: f64| {
            let (whole, part) = ((angle / pitch) as i64, (angle / pitch).fract());
            losses[index(step - whole)] * (1.0 - part) + losses[index(step - whole - 1)] * part
        };
        let command = quantities.feed_per_turn * ((step + 1) as f64 / n as f64).min(process.revolutions.into())
            + quantities.blade_gain * behind(quantities.blade_position)
            - quantities.control_wheel_gain * behind(quantities.control_wheel_position());
        deflection += dt * velocity + dt * dt * acceleration / 4.0;
        velocity += dt * acceleration / 2.0;
        let restoring = damping * velocity + stiffness * deflection;
        let advance = machine.starting_overlap + command - deflection + compliance * restoring;
        let overlaps = (-n / 12..=n / 12).map(|j| (j, advance - losses[index(step + j)] - sag * (j * j) as f64));
        let touching: Vec<_> = overlaps.filter(|(_, overlap)| *overlap > 0.0).collect();

        let cut = |overlap: f64| wear * (overlap - threshold).max(0.0);
        let reaction = |force: f64| {
            let overlaps = touching.iter().map(|(_, overlap)| overlap - compliance * force);
            bed * overlaps.map(|overlap| overlap.max(0.0) - cut(overlap)).sum::<f64>()
        };
        let (mut force, mut high) = (0.0_f64, reaction(0.0));
        for _ in 0..60 {
            let middle = force.midpoint(high);
            *(if reaction(middle) > middle { &mut force } else { &mut high }) = middle;
        }
        for (j, overlap) in &touching {
            losses[index(step + j)] += cut(overlap - compliance * force);
        }
        acceleration = (force - restoring) / mass;
        deflection += dt * dt * acceleration / 4.0;
        velocity += dt * acceleration / 2.0;
    }
    losses
}

/// Short runs on odd and even grids, from blanks that are round or so rough that the contact is at its widest.
fn varied_setups() -> impl Iterator<Item = Setup> {
    (0..24).map(|row| {
        let profile_elements = [360, 361, 502, 903][row % 4];
        let machine = Machine { profile_elements, spark_out_revolutions: 1, ..Machine::default() };
        let mut process = sample(7, row as u64);
        process.revolutions = 3;
        if row % 5 == 0 {
            // The blade just clears the wheel, which makes the blocks as short as they get.
            (process.work_height, process.blade_angle) = (0.0, 57.9);
        }
        let roughness = [0.0, 0.02, 2.0][row % 3];
        let blank = (0..profile_elements).map(|j| roughness * libm::sin(f64::from(j * j) / 4000.0)).collect();
        Setup::new(&process, &machine).unwrap().with_blank(Profile::new(blank).unwrap()).unwrap()
    })
}

#[test]
fn matches_the_plain_equations() {
    for (case, setup) in varied_setups().enumerate() {
        let profile = setup.high_fidelity().unwrap().profile;
        for (fast, plain) in profile.radius_loss().iter().zip(simulate_plainly(&setup)) {
            assert!((fast - plain).abs() < 1e-9, "case {case}: {fast} against {plain}");
        }
    }
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    for setup in varied_setups() {
        assert_eq!(simulate_at(Level::baseline(), &setup), simulate_at(Level::new(), &setup));
    }
}

#[test]
fn the_wheel_never_pulls_and_never_adds_metal() {
    let setup = Setup::new(&crate::Process::REFERENCE, &Machine::default()).unwrap();
    let wheel = Wheel::new(&setup);
    for compliance in [0.0, 1e-7, 1e-5, 1e-3] {
        let contact = Contact::new(&setup, 2e-4, compliance);
        let mut tape = vec![0.0; 2000];
        let (mut force, mut n_touches) = (0.0, 0);
        for position in 200..1800 {
            let advance = 0.01 * libm::sin(position as f64 / 7.0);
            let before = tape.clone();
            let mut window = wheel.window(0.0, 0.0);
            let (losses, gaps) = window.elements(&mut tape, position, advance);
            force = dispatch!(Level::new(), simd => contact.grind(simd, losses, gaps, advance, force));
            assert!(force >= 0.0 && (advance > 0.0 || force == 0.0), "{force} N at {advance} mm");
            assert!(tape.iter().zip(&before).all(|(after, before)| after >= before));
            n_touches += u32::from(force > 0.0);
        }
        assert!(n_touches > 100);
    }
}
