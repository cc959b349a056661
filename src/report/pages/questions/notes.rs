//! What a reader must know to read an answer, in each language.

use itertools::Itertools;

use super::writer::Writer;
use crate::domain::answers::{Finding, Note};
use crate::report::exhibit::Exhibit;
use crate::report::language::Language;
use crate::report::text::Text;
use crate::{prose, say};

impl Writer<'_> {
    /// Adds the finding's notes and whose labels it rests on.
    pub(super) fn noted(&mut self, mut exhibit: Exhibit, finding: &Finding) -> Exhibit {
        let language = self.language;
        for note in &finding.notes {
            exhibit = match note {
                Note::Sample {
                    round,
                    drawn,
                    decided,
                } => {
                    let exhibit = exhibit.remark(self.sample(round, *drawn));
                    let open = language.fraction(drawn.saturating_sub(*decided), *drawn);
                    match decided < drawn {
                        true => exhibit.warning(&say!(
                            language,
                            "Provisional: {open} of the sample is undecided.",
                            "Provisório: falta decidir {open} da amostra."
                        )),
                        false => exhibit,
                    }
                }
                note => exhibit.remark(notes([note], language)),
            };
        }
        exhibit.basis(finding.labels)
    }

    /// `rounds` is one name, or several as `pilot + main`.
    fn sample(&mut self, rounds: &str, drawn: usize) -> Text {
        let (record, language) = (self.record, self.language);
        let names = rounds.split(" + ").collect_vec();
        let held = record
            .rounds
            .iter()
            .filter(|held| names.contains(&held.round.name.as_str()));
        let ids = held
            .flat_map(|held| &held.round.items)
            .map(|item| &item.id)
            .unique();
        let size = record.past_items(drawn, ids, &format!("the sample of {rounds}"), self.site);
        let (size, names) = (self.issues(&size), format!("“{}”", names.join("” + “")));
        prose!(language,
            "Raters read a sample of {size} (round {names}), and their shares are weighted by its design.",
            "Os avaliadores leram uma amostra de {size} (rodada {names}), e suas proporções são ponderadas pelo desenho amostral."; size, names)
    }
}

pub fn notes<'a>(notes: impl IntoIterator<Item = &'a Note>, language: Language) -> String {
    let worded = |note: &Note| language.pick(note.to_string(), portuguese(note));
    notes.into_iter().map(worded).unique().join(" ")
}

fn portuguese(note: &Note) -> String {
    let language = Language::Portuguese;
    match note {
        Note::NoHumanLabels => {
            "Ainda não há rótulos humanos: estes números dependem apenas das regras.".to_owned()
        }
        Note::NeedsHumanLabels { field } => {
            format!("Só os anotadores rotulam {field}; sua tabela exige rótulos humanos.")
        }
        Note::Sample { round, .. } => format!("Amostra da rodada {round}."),
        Note::Unrepresented { issues } => format!(
            "Nenhuma issue decidida representa {} da população.",
            language.issues(*issues)
        ),
        Note::NotPowered { .. } => {
            "Não foi possível calcular a estimativa assistida por predição.".to_owned()
        }
        Note::Searched { repositories } => format!(
            "As issues encontradas por busca ({}) são contadas, mas não têm denominador nem entram nas taxas.",
            language.repositories(*repositories)
        ),
        Note::TakenAsWhole { repositories } => format!(
            "As taxas consideram só as issues armazenadas, e a coleta de {} pode estar incompleta.",
            language.repositories(*repositories)
        ),
        Note::Pooled => {
            "Nenhuma variável é controlada, e uma diferença pode ter outra causa.".to_owned()
        }
    }
}
