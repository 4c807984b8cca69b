//! Bad input gets an error that names the parameter, and whatever is accepted runs.

use ofr_grinding::{Error, sample};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

fn refusal(row: [f64; 12]) -> String {
    Process::from_row(row).and_then(|process| Setup::new(&process, &Machine::default())).unwrap_err().to_string()
}

#[test]
fn a_bad_value_names_its_column() {
    for (column, name) in Process::COLUMNS.into_iter().enumerate() {
        let mut values = vec![f64::NAN, f64::INFINITY, 1e300, -1e300];
        match name {
            "work_height" | "blade_angle" => {}
            "edge_force" => values.push(-0.1),
            "revolutions" => values.extend([0.0, -1.0, 2.5]),
            _ => values.extend([0.0, -1.0, 1e-300]),
        }
        for value in values {
            let mut row = REFERENCE.to_row();
            row[column] = value;
            assert!(refusal(row).starts_with(&format!("{name} is ")), "{}", refusal(row));
        }
    }
}

#[test]
fn an_impossible_set_up_names_its_cure() {
    for (process, cure) in [
        (Process { work_height: 160.0, ..REFERENCE }, "keep it within 107.8 mm"),
        (Process { work_height: -160.0, ..REFERENCE }, "keep it within 107.8 mm"),
        (Process { blade_angle: 60.0, ..REFERENCE }, "lower blade_angle"),
        (Process { blade_angle: -88.0, ..REFERENCE }, "nearer to 0"),
        (Process { blade_angle: 70.0, work_height: -60.0, ..REFERENCE }, "nearer to 0"),
        (Process { feed_velocity: 20.0, ..REFERENCE }, "lower feed_velocity"),
        (Process { revolutions: 10_000, ..REFERENCE }, "grind the whole work away"),
        (Process { revolutions: 20_001, feed_velocity: 1e-5, ..REFERENCE }, "use at most 20000"),
        (Process { revolutions: u32::MAX, ..REFERENCE }, "use at most 20000"),
    ] {
        assert!(refusal(process.to_row()).contains(cure), "{}", refusal(process.to_row()));
    }
}

#[test]
fn a_fine_grid_allows_fewer_turns() {
    let machine = Machine { profile_elements: 18_000, spark_out_revolutions: 171, ..Machine::default() };
    assert_eq!(Setup::new(&REFERENCE, &machine), Err(Error::TooLong { turns: 201, limit: 200, elements: 18_000 }));
}

#[test]
fn a_machine_file_overrides_only_what_it_names() {
    let machine: Machine = ron::from_str("(modal_damping: 6, spark_out_revolutions: 5)").unwrap();
    assert_eq!(machine, Machine { modal_damping: 6.0, spark_out_revolutions: 5, ..Machine::default() });
    assert!(ron::from_str::<Machine>("(modal_dampening: 6)").unwrap_err().to_string().contains("modal_damping"));
}

#[test]
fn every_machine_field_is_checked() {
    let defaults = ron::to_string(&Machine::default()).unwrap();
    for field in defaults.trim_matches(['(', ')']).split(',') {
        let (name, default) = field.split_once(':').unwrap();
        let values: &[&str] = if default.contains('.') { &["NaN", "inf", "-1"] } else { &["4000000000"] };
        for value in values {
            let machine = ron::from_str(&format!("({name}: {value})")).unwrap();
            assert!(Setup::new(&REFERENCE, &machine).unwrap_err().to_string().starts_with(name));
        }
    }
    assert!(Machine { profile_elements: 0, ..Machine::default() }.validate().is_err());
}

#[test]
fn a_blank_must_be_finite_and_fit_the_grid() {
    assert_eq!(Profile::new(vec![]), Err(Error::InvalidProfile));
    assert_eq!(Profile::new(vec![0.0, f64::NAN]), Err(Error::InvalidProfile));
    let coarse = Profile::new(vec![0.0; 360]).unwrap();
    assert_eq!(setup(REFERENCE).with_blank(coarse), Err(Error::BlankSize { found: 360, expected: 1800 }));
}

#[test]
fn overflow_is_an_error() {
    let setup = setup(REFERENCE).with_blank(shaped(|angle| 1e308 * (3.0 * angle).cos())).unwrap();
    assert_eq!(setup.low_fidelity(), Err(Error::Diverged));
    assert_eq!(setup.high_fidelity(), Err(Error::Diverged));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn sampled_parts_only_ever_lose_metal(seed: u64, row: u64, revolutions in 1..8_u32) {
        let process = Process { revolutions, ..sample(seed, row) };
        prop_assert_eq!(Process::from_row(process.to_row()), Ok(process));
        let before = grind(&setup(process), Fidelity::High);
        let after = grind(&setup(Process { revolutions: revolutions + 1, ..process }), Fidelity::High);
        prop_assert!(before.radius_loss().iter().zip(after.radius_loss()).all(|(before, after)| after >= before));
    }

    #[test]
    fn whatever_is_accepted_gives_finite_results(
        decades in prop::array::uniform12(-2.0..2.0_f64),
        work_height in -60.0..60.0,
        blade_angle in -60.0..60.0,
        profile_elements in 360..800_u32,
    ) {
        let mut row = REFERENCE.to_row();
        row.iter_mut().zip(decades).for_each(|(value, decades)| *value *= 10_f64.powf(decades));
        row[..2].copy_from_slice(&[work_height, blade_angle]);
        row[3] = 4.0;
        let setup = Setup::new(&Process::from_row(row).unwrap(), &Machine { profile_elements, ..Machine::default() });
        prop_assume!(setup.is_ok());
        let setup = setup.unwrap();
        for fidelity in [Fidelity::Low, Fidelity::High] {
            prop_assert!(grind(&setup, fidelity).roundness().is_finite());
            prop_assert!(setup.lobes(fidelity).iter().all(|lobe| lobe.growth.is_finite()));
        }
    }
}
