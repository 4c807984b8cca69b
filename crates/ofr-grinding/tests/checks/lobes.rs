//! The rounding mechanism: classical results, the roots, and the two models against the roots.

use ofr_grinding::Fidelity::{High, Low};

use crate::*;

const TABULATED_LOBES: [u32; 5] = [3, 5, 7, 24, 26];
const ROOTS: [(Process, Fidelity, [f64; 5]); 4] = [
    (LIGHT, Low, [-0.371, -0.093, -0.088, -0.110, -0.010]),
    (LIGHT, High, [-0.373, -0.101, -0.101, -0.019, 0.097]),
    (REFERENCE, Low, [-0.219, -0.160, -0.205, -0.116, -0.049]),
    (REFERENCE, High, [-0.225, -0.185, -0.242, 0.040, 0.133]),
];

/// What is left of a wave on the blank, both in µm.
fn response(process: Process, fidelity: Fidelity, lobes: u32, amplitude: f64) -> f64 {
    let blank = shaped(|angle| amplitude / 1000.0 * (f64::from(lobes) * angle).cos());
    let lobed = grind(&setup(process).with_blank(blank).unwrap(), fidelity);
    let round = grind(&setup(process), fidelity);
    let difference = lobed.radius_loss().iter().zip(round.radius_loss()).map(|(a, b)| a - b).collect();
    Profile::new(difference).unwrap().amplitude(lobes)
}

fn growth(process: Process, fidelity: Fidelity, lobes: u32) -> f64 {
    setup(process).lobes(fidelity).iter().find(|lobe| lobe.lobes == lobes).unwrap().growth
}

#[test]
fn zero_height_leaves_odd_lobes() {
    let process = Process { work_height: 0.0, revolutions: 20, ..LIGHT };
    let level = setup(process);
    assert_eq!((level.quantities().blade_gain, level.quantities().control_wheel_gain), (0.0, 1.0));
    for (even, odd) in [(2, 3), (4, 5)] {
        assert_near(level.geometric_correction(even), 2.0, 1e-12);
        assert_near(level.geometric_correction(odd), 0.0, 1e-12);
        for fidelity in [Low, High] {
            assert!(response(process, fidelity, even, 1.0) < 0.005);
            assert!(response(process, fidelity, odd, 1.0) > 0.97);
        }
    }
}

#[test]
fn height_rounds_odd_lobes_off() {
    let process = Process { revolutions: 20, ..LIGHT };
    for fidelity in [Low, High] {
        assert!(response(process, fidelity, 3, 1.0) < 0.01);
        assert!((0.05..0.2).contains(&response(process, fidelity, 5, 1.0)));
    }
}

#[test]
fn the_best_tangent_angle_is_seven_degrees() {
    let at_angle = |degrees: u32| {
        let at_height = |work_height| setup(Process { work_height, ..REFERENCE });
        // The angle is nearly proportional to the height, so rescaling converges at once.
        let rescale =
            |height: f64, _| height * f64::from(degrees) / at_height(height).quantities().tangent_angle.to_degrees();
        at_height((0..8).fold(10.0, rescale))
    };
    let weakest = |degrees| {
        let setup = at_angle(degrees);
        (2..=20).map(|lobes| (setup.geometric_correction(lobes), lobes)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
    };
    assert_eq!((1..=14).max_by(|&a, &b| weakest(a).0.total_cmp(&weakest(b).0)), Some(7));
    for (degrees, correction) in [(7, 0.199), (8, 0.040), (9, -0.037)] {
        assert_near(weakest(degrees).0, correction, 0.002);
    }
    assert_eq!((weakest(7).1, weakest(9).1), (5, 20));
    assert_near(at_angle(7).geometric_correction(26), -0.029, 0.002);
}

#[test]
fn roots_have_their_known_values() {
    for (process, fidelity, growths) in ROOTS {
        for (lobes, expected) in TABULATED_LOBES.into_iter().zip(growths) {
            assert_near(growth(process, fidelity, lobes), expected, 0.002);
        }
    }
    let below_centre = Process { work_height: -5.0, ..REFERENCE };
    assert_near(growth(below_centre, Low, 3), 0.084, 0.002);
    assert_near(growth(below_centre, High, 3), 0.087, 0.002);

    let chatter = setup(REFERENCE).least_stable_lobe(High).unwrap();
    assert_eq!(chatter.lobes, 45);
    assert_near(chatter.growth, 0.550, 0.002);
}

#[test]
fn small_waves_grow_as_the_roots_say() {
    for (process, fidelity, _) in ROOTS {
        let sharp = Process { edge_force: 0.0, ..process };
        for lobes in TABULATED_LOBES {
            let after = |revolutions| response(Process { revolutions, ..sharp }, fidelity, lobes, 0.001);
            let tolerance = if fidelity == Low { 0.01 } else { 0.02 };
            assert_near((after(8) / after(3)).ln() / 5.0, growth(sharp, fidelity, lobes), tolerance);
        }
    }
}
