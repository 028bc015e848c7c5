//! glslang, which writes binary SPIR-V for spirv-dis to spell out.

use super::{Driver, Files, Recipe, Request, Unit};
use crate::compile::arguments::{Argument, Syntax};
use crate::compile::job::Job;
use crate::compile::product::Product;
use crate::compile::response::Response;

pub(in crate::compile) struct Glslang;

const SYNTAX: Syntax = Syntax {
    valued: "-o -S -e --entry-point --client --target-env --depfile --vn --variable-name
        --define-macro --D --undef-macro --U --glsl-version --source-entrypoint --sep",
    joinable: "",
    dropped: "-o --depfile -x --vn --variable-name -E -H --spirv-dis --quiet",
    late: &[],
    response: Response::Never,
};

impl Driver for Glslang {
    fn syntax(&self) -> &'static Syntax {
        &SYNTAX
    }

    fn accept(&self, option: Argument, request: &mut Request) {
        request.flags.extend(option.words);
    }

    fn gives(&self, product: Product) -> bool {
        product == Product::Assembly
    }

    fn recipe(&self, job: &Job, unit: &Unit, files: &Files) -> Recipe {
        let binary = files.folder.join("out.spv");
        let mut recipe = Recipe::new("spvasm");
        recipe.add(&job.request.flags);
        // Without a target, glslang only checks the source.
        recipe.add((!job.request.has("-V* -G* --client --target-env")).then_some("-V"));
        if let Some(dependencies) = &files.dependencies {
            recipe.add_path("--depfile", dependencies);
        }
        recipe.add(["--quiet"]);
        recipe.add_path("-o", &binary);
        recipe.add([&unit.source.path]);
        let arguments = vec!["-o".into(), files.output.clone().into(), binary.into()];
        Recipe { disassembler: Some(("spirv-dis", arguments)), ..recipe }
    }
}
