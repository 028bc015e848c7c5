//! Builds a source into one of the forms that people compare, and runs that.

use crate::machine::emulator;
use crate::programs::Cpu;
use crate::support::Scratch;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Assembly,
    Object,
    Library,
    StrippedLibrary,
    Program,
    StrippedProgram,
    /// At a fixed address, and without a C library.
    Static,
}

pub struct Build {
    pub cpu: Cpu,
    /// A command line with its flags.
    pub compiler: String,
    pub form: Form,
    /// The source's ending.
    pub language: &'static str,
    pub scratch: Scratch,
}

impl Build {
    pub fn tools(cpu: Cpu) -> Vec<String> {
        let own = ["gcc", "g++", "objdump"].map(|name| cpu.tool(name));
        own.into_iter().chain(emulator(cpu)).chain(["timeout".to_owned()]).collect()
    }

    pub fn new(cpu: Cpu, compiler: String, form: Form, program: &str) -> Self {
        let language = if program.ends_with(".cpp") { "cpp" } else { "c" };
        let build = Build { cpu, compiler, form, language, scratch: Scratch::new() };
        build.scratch.write("start.c", include_str!("start.c"));
        let bare =
            if form == Form::Static { "-DBARE -fno-pic -fno-stack-protector" } else { "-fPIC" };
        let convention = if build.compiler.contains("-mregparm=3") { "-mregparm=3" } else { "" };
        build.scratch.run(&format!("{} -O1 {bare} {convention} -c start.c", cpu.tool("gcc")));
        build
    }

    fn succeeds(&self, line: &str) -> bool {
        let mut words = line.split_whitespace();
        self.scratch.command(words.next().unwrap()).args(words).output().unwrap().status.success()
    }

    fn linker(&self) -> String {
        let driver = self.cpu.tool(if self.language == "cpp" { "g++" } else { "gcc" });
        let is_fixed = self.compiler.contains("-fno-pic");
        format!("{driver} {}", if is_fixed { "-no-pie" } else { "" })
    }

    /// Builds `source` into the file `name`; false if it does not compile.
    pub fn make(&self, source: &str, name: &str) -> bool {
        let Build { compiler, language, .. } = self;
        self.scratch.write(format!("unit.{language}"), source);
        let compile = |how: &str, name: &str| {
            self.succeeds(&format!("{compiler} -w {how} unit.{language} -o {name}"))
        };
        let link = |how: &str| self.succeeds(&format!("{} unit.o {how} -o {name}", self.linker()));
        match self.form {
            Form::Assembly => compile("-S", name),
            Form::Object => compile("-c", name),
            Form::Library => compile("-fPIC -c", "unit.o") && link("-shared -lm"),
            Form::StrippedLibrary => compile("-fPIC -c", "unit.o") && link("-shared -lm -s"),
            Form::Program => compile("-c", "unit.o") && link("start.o -lm"),
            Form::StrippedProgram => compile("-c", "unit.o") && link("start.o -lm -s"),
            Form::Static => {
                compile("-c", "unit.o") && link("start.o -static -nostdlib -lgcc -Wl,--no-relax")
            }
        }
    }

    /// What the file `name` prints when it is run, or `None` if it does not link, or fails.
    pub fn behaviour(&self, name: &str) -> Option<Vec<u8>> {
        let copy =
            |to: &str| std::fs::copy(self.scratch.path(name), self.scratch.path(to)).unwrap();
        let link =
            |input: &str| self.succeeds(&format!("{} start.o {input} -lm -o run", self.linker()));
        let is_ready = match self.form {
            Form::Assembly => {
                self.succeeds(&format!("{} -c -x assembler {name} -o run.o", self.compiler))
                    && link("run.o")
            }
            Form::Object => copy("run.o") > 0 && link("run.o"),
            Form::Library | Form::StrippedLibrary => copy("librun.so") > 0 && link("./librun.so"),
            Form::Program | Form::StrippedProgram | Form::Static => copy("run") > 0,
        };
        let mut command = self.scratch.command("sh");
        command.args(["-c", r#"ulimit -c 0; chmod +x run; exec timeout -s KILL 5 "$@""#, "sh"]);
        if let Some(qemu) = emulator(self.cpu) {
            let root = format!("/usr/{}", self.cpu.triple());
            command.args([&qemu, "-L", &root, "-E", &format!("LD_LIBRARY_PATH={root}/lib")]);
        }
        let output = is_ready.then(|| command.arg("./run").output().unwrap())?;
        output.status.success().then_some(output.stdout)
    }

    /// Whether `asmcanon diff` says that the two files are the same.
    pub fn diff_says_same(&self, options: &[&str], names: [&str; 2]) -> bool {
        let output = self
            .scratch
            .asmcanon()
            .args(["diff", "-q"])
            .args(options)
            .args(names)
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(0..=2)), "{self}: {}: {errors}", output.status);
        output.status.success()
    }
}

impl std::fmt::Display for Build {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} ({:?})", self.compiler, self.form)
    }
}

/// A rule file under which binary files hide their constants, for the checks to find.
pub const CARELESS_RULES: &str =
    "version: 1\nextends: objdump\nlisting: {ignored_sections: .rodata* .data*}\n";
