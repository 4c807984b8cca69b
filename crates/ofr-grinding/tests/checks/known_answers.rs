//! Single parts whose outcome is known.

use ofr_grinding::Fidelity::{High, Low};

use crate::*;

#[test]
fn set_up_quantities() {
    let quantities = *setup(REFERENCE).quantities();
    for (actual, expected) in [
        (quantities.tangent_angle.to_degrees(), 6.42568),
        (quantities.blade_position.to_degrees(), 57.33412),
        (quantities.blade_gain, 0.124772),
        (quantities.control_wheel_gain, 0.938552),
        (quantities.work_speed, 3.05556),
        (quantities.depth_of_cut, 0.00180437),
        (quantities.cutting_stiffness, 16176.5),
        (quantities.bedding, 69995.6),
        (quantities.contact_length, 0.333836),
        (quantities.elasticity, 0.646049),
    ] {
        assert_relative(actual, expected, 1e-4);
    }
}

#[test]
fn roundness_ignores_size_and_centre() {
    assert_near(shaped(|angle| 0.01 + 0.004 * (angle + 1.0).cos()).roundness(), 0.0, 1e-6);
    let three_lobes = shaped(|angle| 0.002 * (3.0 * angle).cos() + 0.004 * angle.sin());
    assert_near(three_lobes.roundness(), 4.0, 1e-6);
    assert_near(three_lobes.amplitude(3), 2.0, 1e-6);
    assert_eq!(three_lobes.dominant_lobe(), 3);
}

#[test]
fn golden_values() {
    let long = Process { revolutions: 100, ..LIGHT };
    for (process, low, high) in [
        (CALM, (14.329, None), (14.140, None)),
        (Process { revolutions: 3, ..REFERENCE }, (1.802, None), (1.857, None)),
        (REFERENCE, (1.801, None), (7.056, Some(45))),
        (Process { work_height: -5.0, ..long }, (67.27, Some(3)), (80.28, Some(3))),
        (Process { work_height: 17.0, blade_angle: 20.0, ..long }, (200.1, Some(16)), (193.6, Some(16))),
    ] {
        for (fidelity, (roundness, lobes), share) in [(Low, low, 0.005), (High, high, 0.02)] {
            let profile = grind(&setup(process), fidelity);
            assert_relative(profile.roundness(), roundness, share);
            if let Some(lobes) = lobes {
                assert_eq!(profile.dominant_lobe(), lobes);
            }
        }
    }
    assert_near(setup(REFERENCE).high_fidelity().unwrap().share_out_of_contact, 0.30, 0.02);
}

#[test]
fn spark_out_removes_the_spiral() {
    let setup = Setup::new(&CALM, &Machine { spark_out_revolutions: 5, ..Machine::default() }).unwrap();
    assert_relative(grind(&setup, Low).roundness(), 0.535, 0.05);
    assert_relative(grind(&setup, High).roundness(), 0.530, 0.05);
}

#[test]
fn force_and_volume_follow_the_steady_cut() {
    let sharp = Process { edge_force: 0.0, ..LIGHT };
    let simulation = setup(sharp).high_fidelity().unwrap();
    assert_relative(simulation.mean_force, 2.919, 0.01);
    assert_relative(simulation.mean_deflection, simulation.mean_force / Machine::default().modal_stiffness, 0.01);

    let mean = |profile: &Profile| profile.radius_loss().iter().sum::<f64>() / profile.radius_loss().len() as f64;
    let turn_before = grind(&setup(Process { revolutions: 29, ..sharp }), High);
    assert_relative(mean(&simulation.profile) - mean(&turn_before), setup(sharp).quantities().depth_of_cut, 0.01);

    assert_relative(setup(LIGHT).high_fidelity().unwrap().mean_force, 5.41, 0.02);
}

#[test]
fn a_calm_part_does_not_depend_on_the_grid() {
    for (elements, roundness) in [(900, 14.125), (1800, 14.140), (3600, 14.142), (7200, 14.147)] {
        assert_relative(grind(&on_grid(CALM, elements), High).roundness(), roundness, 0.0005);
    }
}
