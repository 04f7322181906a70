//! Values for variables and uninterpreted functions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Bias, Bits, Term, Terms};

type Table = BTreeMap<Vec<Bits>, Bits>;

/// An interpretation of symbols, by name. What it leaves out has the default of the symbol's bias.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Model {
    tables: BTreeMap<String, Table>,
}

impl Model {
    pub fn get(&self, name: &str, args: &[Bits]) -> Option<&Bits> {
        self.tables.get(name)?.get(args)
    }

    pub fn set(&mut self, name: &str, args: &[Bits], value: Bits) {
        self.tables.entry(name.to_owned()).or_default().insert(args.to_vec(), value);
    }

    /// Forgets every entry of a symbol.
    pub fn remove(&mut self, name: &str) {
        self.tables.remove(name);
    }

    pub fn entries<'a>(&'a self, name: &str) -> impl Iterator<Item = (&'a [Bits], &'a Bits)> + use<'a> {
        self.tables.get(name).into_iter().flatten().map(|(args, value)| (args.as_slice(), value))
    }

    /// The term for what the model says of a symbol at some arguments. An entry of another shape counts as absent.
    pub fn apply(&self, t: &Terms, name: &str, args: &[Term], width: u32, bias: Bias) -> Term {
        let default = if matches!(bias, Bias::Ones) { t.ones(width) } else { t.zero(width) };
        let result = |value: &Bits| if value.width() == width { t.constant(value.clone()) } else { default };
        if let Some(key) = args.iter().map(|&arg| t.as_const(arg)).collect::<Option<Vec<Bits>>>() {
            return self.get(name, &key).map_or(default, result);
        }
        let fits = |key: &[Bits]| key.iter().map(Bits::width).eq(args.iter().map(|&arg| t.width(arg)));
        self.entries(name).filter(|(key, _)| fits(key)).fold(default, |rest, (key, value)| {
            let here = t.all(args.iter().zip(key).map(|(&arg, bits)| t.eq(arg, t.constant(bits.clone()))));
            t.ite(here, result(value), rest)
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tables.keys().map(String::as_str)
    }
}

/// JSON has only strings for keys, so a table is stored as a list of pairs.
#[derive(Serialize, Deserialize)]
struct Stored(BTreeMap<String, Vec<(Vec<Bits>, Bits)>>);

impl From<Model> for Stored {
    fn from(model: Model) -> Stored {
        Stored(model.tables.into_iter().map(|(name, table)| (name, table.into_iter().collect())).collect())
    }
}

impl From<Stored> for Model {
    fn from(stored: Stored) -> Model {
        Model { tables: stored.0.into_iter().map(|(name, pairs)| (name, pairs.into_iter().collect())).collect() }
    }
}
