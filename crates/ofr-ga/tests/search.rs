//! The genetic algorithm through its public interface.

use std::f64::consts::TAU;

use ofr_ga::{Error, Ga, Gene, Settings};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn sphere(genes: &[f64]) -> f64 {
    genes.iter().map(|x| (x - 1.0).powi(2)).sum()
}

fn rosenbrock(genes: &[f64]) -> f64 {
    (1.0 - genes[0]).powi(2) + 100.0 * (genes[1] - genes[0].powi(2)).powi(2)
}

fn rastrigin(genes: &[f64]) -> f64 {
    genes.iter().map(|x| x * x + 10.0 - 10.0 * (TAU * x).cos()).sum()
}

fn start(n_genes: usize, seed: u64) -> Ga {
    Ga::new(vec![Gene::new(-3.0, 3.0); n_genes], Settings { seed, ..Settings::default() }).unwrap()
}

fn evolve(mut ga: Ga, function: fn(&[f64]) -> f64, n_generations: usize) -> Ga {
    for _ in 0..n_generations {
        ga.tell(ga.ask().into_iter().map(|genes| (genes.clone(), function(&genes)))).unwrap();
    }
    ga
}

/// Each function's least value is 0.
#[test]
fn finds_the_minima_of_known_functions() {
    let median = |function, n_genes| {
        let search = |seed| evolve(start(n_genes, seed), function, 101).survivors()[0].fitness;
        let mut bests: Vec<f64> = (0..11).map(search).collect();
        bests.sort_by(f64::total_cmp);
        bests[5]
    };
    let found = [median(sphere, 13), median(rosenbrock, 2), median(rastrigin, 2)];
    assert!(found[0] < 0.02 && found[1] < 0.1 && found[2] < 1e-3, "{found:?}");
}

#[test]
fn the_best_of_parents_and_children_survive_with_their_own_scores() {
    let (mut ga, mut told) = (start(3, 0), Vec::new());
    for _ in 0..5 {
        told.extend(ga.ask());
        ga = evolve(ga, sphere, 1);
    }
    assert!(ga.survivors().iter().all(|one| one.genes == told[one.position] && one.fitness == sphere(&one.genes)));
    told.sort_by(|a, b| sphere(a).total_cmp(&sphere(b)));
    assert!(ga.survivors().iter().map(|one| &one.genes).eq(&told[..20]));
}

#[test]
fn children_blend_and_mutate_as_the_settings_say() {
    let children = |parents: [f64; 2], mutation_rate| {
        let gene = Gene { mutation_rate, ..Gene::new(-3.0, 3.0) };
        let mut ga = Ga::new(vec![gene], Settings { children: 10_000, ..Settings::default() }).unwrap();
        ga.tell(parents.map(|value| (vec![value], 0.0))).unwrap();
        ga.ask().concat()
    };
    let mut blends = children([0.0, 1.0], 0.0);
    assert!(blends.chunks(2).all(|pair| (pair[0] + pair[1] - 1.0).abs() < 1e-12));
    blends.sort_by(f64::total_cmp);
    for (rank, expected) in [(0, -0.1), (2500, 0.2), (9999, 1.1)] {
        assert!((blends[rank] - expected).abs() < 0.015, "{} for {expected}", blends[rank]);
    }

    let steps: Vec<f64> = children([0.0, 0.0], 0.2).into_iter().filter(|&value| value != 0.0).collect();
    let deviation = (steps.iter().map(|step| step * step).sum::<f64>() / steps.len() as f64).sqrt();
    assert!((1880..2120).contains(&steps.len()) && (deviation - 0.1).abs() < 0.005);
}

#[test]
fn failures_are_counted_and_never_win() {
    let mut ga = start(1, 0);
    ga.tell(ga.ask().into_iter().zip([f64::NAN, 2.0, f64::INFINITY, 1.0])).unwrap();
    assert_eq!((ga.survivors()[0].position, ga.survivors().len(), ga.n_failed()), (3, 2, 2));

    let mut ga = start(1, 0);
    assert_eq!(ga.tell(ga.ask().into_iter().zip([f64::NAN; 4])), Err(Error::AllFailed(4)));
}

#[test]
fn bad_settings_and_starts_outside_the_bounds_are_refused() {
    for gene in [Gene::new(1.0, 0.0), Gene::new(0.0, f64::INFINITY), Gene::new(f64::NAN, 0.0)] {
        assert_eq!(Ga::new(vec![Gene::new(0.0, 1.0), gene], Settings::default()), Err(Error::Gene(1)));
    }
    assert_eq!(Ga::new(vec![], Settings { population: 0, ..Settings::default() }), Err(Error::Settings));
    for genes in [vec![3.5], vec![f64::NAN], vec![0.0, 0.0]] {
        let mut ga = start(1, 0);
        assert_eq!(ga.tell([(vec![0.0], 1.0), (genes, 1.0)]), Err(Error::OutOfBounds));
        assert_eq!(ga, start(1, 0));
    }
}

#[test]
fn a_saved_search_resumes_exactly() {
    let reload = |ga: &Ga| ron::from_str::<Ga>(&ron::to_string(ga).unwrap()).unwrap();
    let resumed = (0..3).fold(start(4, 5), |ga, _| reload(&evolve(ga, sphere, 2)));
    assert_eq!(resumed, evolve(start(4, 5), sphere, 6));
    assert_ne!(resumed.survivors(), evolve(start(4, 6), sphere, 6).survivors());

    let (mut ga, gene) = (start(1, 0), 0.091_443_385_120_928_87_f64);
    ga.tell([(vec![gene], 1.0), (vec![0.0], f64::INFINITY)]).unwrap();
    assert_eq!(reload(&ga), ga);
    assert_eq!(reload(&ga).survivors()[0].genes[0].to_bits(), gene.to_bits());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    /// Includes one gene, genes with no range, and a lone survivor, which breeds with itself.
    #[test]
    fn children_stay_in_bounds(
        ranges in vec((-1e3..1e3, prop_oneof![Just(0.0), 0.0..1e3], 0.0..=1.0, 0.0..1e3), 1..5),
        (population, children, overshoot, seed) in (1..6_usize, 1..6_usize, 0.0..3.0, any::<u64>()),
    ) {
        let gene = |(low, span, mutation_rate, mutation_step): (f64, f64, f64, f64)| {
            Gene { low, high: low + span, mutation_rate, mutation_step }
        };
        let genes: Vec<Gene> = ranges.into_iter().map(gene).collect();
        let mut ga = Ga::new(genes.clone(), Settings { population, children, overshoot, seed })?;
        for size in [population, children, children, children] {
            prop_assert_eq!(ga.ask().len(), size);
            for child in ga.ask() {
                prop_assert_eq!(child.len(), genes.len());
                prop_assert!(child.iter().zip(&genes).all(|(value, gene)| (gene.low..=gene.high).contains(value)));
            }
            ga = evolve(ga, sphere, 1);
        }
    }
}
