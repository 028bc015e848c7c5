//! ptxas as the authority on PTX, which needs no GPU.

use crate::programs::{self, CLANG, CUDA};
use crate::registers::Registers;
use crate::support::{Scratch, have};
use crate::trial::{Authority, Patience, Subject, Tally};

/// nvcc writes PTX in one style up to sm_90, and in another from sm_100.
const ARCHITECTURES: [&str; 2] = ["sm_90", "sm_100"];
const MUTANTS: usize = 12;

struct Ptxas {
    scratch: Scratch,
    architecture: &'static str,
}

impl Ptxas {
    fn new(architecture: &'static str) -> Self {
        Ptxas { scratch: Scratch::new(), architecture }
    }

    /// The encoded instructions of each function. Names are left out, and with them the order of
    /// functions, since canonical symbols have lost their hashes.
    fn machine_code(&self, text: &str) -> Result<String, String> {
        self.scratch.write("code.ptx", text);
        let arguments = ["-c", "-arch", self.architecture, "code.ptx", "-o", "code.cubin"];
        let output = self.scratch.command("ptxas").args(arguments).output().unwrap();
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into_owned());
        }
        let cubin = std::fs::read(self.scratch.path("code.cubin")).unwrap();
        let mut functions = code_sections(&cubin);
        assert!(!functions.is_empty(), "ptxas made no code");
        functions.sort();
        Ok(functions.join("\n\n"))
    }
}

fn code_sections(cubin: &[u8]) -> Vec<String> {
    use object::{Object, ObjectSection};
    let file = object::File::parse(cubin).unwrap();
    let code = file.sections().filter(|section| section.name().unwrap().starts_with(".text."));
    let listing = |bytes: &[u8]| bytes.chunks(16).map(|word| format!("{word:02x?}\n")).collect();
    code.map(|section| listing(section.data().unwrap())).collect()
}

impl Authority for Ptxas {
    fn behaviour(&mut self, text: &str, _: Patience) -> Result<Option<String>, String> {
        self.machine_code(text).map(Some)
    }
}

fn assert_same_machine_code(ptxas: &Ptxas, compiler: &str, program: &str) {
    let original = programs::compile(&ptxas.scratch, compiler, program, 0);
    let canonical = ptxas.scratch.canonical(&original, &["--assemblable", "--strict"]);
    assert!(!canonical.contains("%r1,"), "{compiler} {program} is not renamed:\n{canonical}");
    let [before, after] = [&original, &canonical].map(|text| {
        ptxas.machine_code(text).unwrap_or_else(|errors| panic!("{program}: {errors}\n{text}"))
    });
    assert!(before == after, "{compiler} {program} gives other machine code as:\n{canonical}");
}

#[test]
fn assemblable_nvcc_output_gives_the_same_machine_code() {
    if !have(&["nvcc", "ptxas"]) {
        return;
    }
    for architecture in ARCHITECTURES {
        let ptxas = Ptxas::new(architecture);
        for flags in ["", "-lineinfo", "--use_fast_math"].iter().take(crate::scale()) {
            for program in CUDA {
                assert_same_machine_code(
                    &ptxas,
                    &format!("nvcc -arch={architecture} {flags}"),
                    program,
                );
            }
        }
    }
}

#[test]
fn assemblable_clang_output_gives_the_same_machine_code() {
    if !have(&[CLANG, "ptxas"]) {
        return;
    }
    let ptxas = Ptxas::new("sm_90");
    for level in ["-O2", "-O0", "-Os"].iter().take(crate::scale()) {
        let compiler =
            format!("{CLANG} --target=nvptx64-nvidia-cuda -march=sm_90 -ffreestanding {level}");
        for program in ["integers.c", "loops.c"] {
            assert_same_machine_code(&ptxas, &compiler, program);
        }
    }
}

#[test]
fn mutants_with_other_machine_code_differ() {
    if !have(&["nvcc", "ptxas"]) {
        return;
    }
    let mut tally = Tally::default();
    let builds = crate::scale().min(ARCHITECTURES.len());
    for (first, program) in CUDA.iter().enumerate() {
        for architecture in ARCHITECTURES.iter().cycle().skip(first).take(builds) {
            let mut ptxas = Ptxas::new(architecture);
            let compiler = format!("nvcc -arch={architecture}");
            let text = &programs::compile(&ptxas.scratch, &compiler, program, 0);
            let (origin, registers) = (format!("{compiler} {program}"), &Registers::of_ptx(text));
            let subject = Subject { origin, text, registers, options: &[] };
            tally.try_mutants(&subject, MUTANTS * crate::scale() / builds, &mut ptxas);
        }
    }
    tally.conclude("PTX");
}
