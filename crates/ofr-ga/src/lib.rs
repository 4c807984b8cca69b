//! A seeded genetic algorithm with an ask-and-tell interface.
