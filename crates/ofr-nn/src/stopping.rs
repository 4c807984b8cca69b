//! Early stopping.

/// Counts the checks since the last strict improvement.
pub struct EarlyStopping {
    patience: Option<usize>,
    best: f64,
    checks_since_best: usize,
}

impl EarlyStopping {
    pub fn new(patience: Option<usize>) -> Self {
        Self { patience, best: f64::INFINITY, checks_since_best: 0 }
    }

    /// Records a check, and says whether it is the best so far.
    pub fn improves(&mut self, loss: f64) -> bool {
        let improved = loss < self.best;
        (self.best, self.checks_since_best) =
            if improved { (loss, 0) } else { (self.best, self.checks_since_best + 1) };
        improved
    }

    pub fn is_exhausted(&self) -> bool {
        self.patience.is_some_and(|patience| self.checks_since_best >= patience)
    }
}
