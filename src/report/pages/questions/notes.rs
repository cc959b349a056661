//! What a reader must know to read an answer, in each language.

use itertools::Itertools;

use crate::domain::answers::Note;
use crate::report::language::Language;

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
        Note::Sample {
            round,
            drawn,
            decided,
        } if decided < drawn => {
            format!(
                "Provisório: na rodada {round}, há decisão para {} de {}.",
                language.count(*decided),
                language.issues(*drawn)
            )
        }
        Note::Sample { round, drawn, .. } => format!(
            "Com base em {} da rodada {round}, com ponderação pelo desenho amostral.",
            language.issues(*drawn)
        ),
        Note::Unrepresented { issues } => format!(
            "Ficam de fora os estratos sem decisão: {} da população.",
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
            "As taxas referem-se às issues armazenadas, que em {} podem não ser todas.",
            language.repositories(*repositories)
        ),
        Note::Pooled => {
            "Nada é mantido constante aqui; uma diferença pode ter outra causa.".to_owned()
        }
    }
}
