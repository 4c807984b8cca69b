//! What the terminal and Python say of a target, before and after the table of its inputs.

use ofr_data::{Cure, Notice, significant};

use crate::model::Model;

impl Model {
    /// How far off target number `target` is, how that was tested and what to beware of, a line each.
    pub fn findings(&self, target: usize) -> Vec<Notice> {
        let summary = &self.responses()[target].summary;
        let mut lines = vec![summary.headline(&self.schema().targets[target]).into()];
        lines.extend(summary.explanation().into_iter().map(Notice::from));
        lines.extend(self.giveaways(target));
        lines.extend(summary.mostly_missing_text().map(Notice::from));
        lines
    }

    /// Those of the [`Self::findings`] that name an input which gives the target away.
    pub fn giveaways(&self, target: usize) -> Vec<Notice> {
        let (name, mut lines) = (&self.schema().targets[target], Vec::new());
        for &input in &self.responses()[target].summary.giveaways {
            let input = &self.schema().inputs[input].name;
            let text = format!("{input} alone gives {name} away, which is no use unless it is known beforehand");
            lines.push(Notice { text, cure: Some(Cure::Ignore(input.clone())) });
        }
        lines
    }

    /// Whether rescaling helped target number `target`, and the size of its model, a line each.
    pub fn particulars(&self, target: usize) -> Vec<String> {
        let (name, response) = (&self.schema().targets[target], &self.responses()[target]);
        let mut lines = Vec::from_iter(response.summary.rescaling_text());
        if response.summary.held_out.is_none() {
            let rmse = significant(response.summary.validation_rmse, 3);
            lines.push(format!("On the rows that guided the search the RMSE is {rmse}, which flatters the model."));
        }
        let (rows, n_parameters) = (response.summary.rows, response.mean.n_parameters());
        lines.push(format!("The model of {name} comes from {rows} rows, and has {n_parameters} parameters."));
        lines
    }
}
