//! The key `listing.records` as it runs.

use super::glob::Globs;
use super::listing::{Any, Compiler, Rewrites};
use super::schema::records as written;

pub struct Records {
    pub sections: Globs,
    pub start: Any,
    pub end: Any,
    pub tidy: Rewrites,
    pub home: Any,
    pub repeats: Any,
    pub forms: Vec<RecordForm>,
    pub parameters: Option<Parameters>,
    pub addresses: Option<Addresses>,
}

pub struct RecordForm {
    pub pattern: Any,
    pub with: String,
    pub heading: Any,
}

pub struct Parameters {
    pub base: Any,
    pub each: Any,
    pub operand: Any,
    pub prefix: String,
}

pub struct Addresses {
    pub section: String,
    pub entry: Any,
    pub bytes: u64,
    pub operand: Any,
    pub unless: Any,
    pub prefix: String,
}

impl Compiler {
    pub(super) fn records(&mut self, records: &written::Records) -> Records {
        let form = |form: &written::RecordForm| RecordForm {
            pattern: self.any([&form.pattern]),
            with: form.with.clone(),
            heading: self.any(&form.heading),
        };
        Records {
            forms: records.forms.iter().map(form).collect(),
            sections: Globs::new(&records.sections),
            start: self.any([&records.start]),
            end: self.any([&records.end]),
            tidy: self.rewrites(&records.tidy),
            home: self.any([&records.home]),
            repeats: self.any(&records.repeats),
            parameters: records.parameters.as_ref().map(|rule| Parameters {
                base: self.any([&rule.base]),
                each: self.any([&rule.each]),
                operand: self.any([&rule.operand]),
                prefix: rule.prefix.clone(),
            }),
            addresses: records.addresses.as_ref().map(|rule| Addresses {
                section: rule.section.clone(),
                entry: self.any([&rule.entry]),
                bytes: rule.bytes,
                operand: self.any([&rule.operand]),
                unless: self.any(&rule.unless),
                prefix: rule.prefix.clone(),
            }),
        }
    }
}
