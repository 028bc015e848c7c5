# Hooks for the pre-commit framework; docs/git.md explains them.
# The plain ids build asmcanon with cargo. The ids that end in -system use the one on PATH.
# File names follow `args`, so a list of your own must end in "--" too.

- &noise
  id: asmcanon-noise
  name: assembly changed in more than names
  description: Stops a commit whose assembly changed in names only.
  entry: asmcanon hook noise
  language: rust
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0
  args: [--]
  files: '\.(s|ptx)$'
  require_serial: true
- <<: *noise
  id: asmcanon-noise-system
  language: system

- &summary
  id: asmcanon-summary
  name: functions changed in assembly
  description: Lists the functions that a commit really changes, and passes.
  entry: asmcanon hook summary
  language: rust
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0
  args: [--]
  files: '\.(s|ptx)$'
  require_serial: true
  verbose: true
- <<: *summary
  id: asmcanon-summary-system
  language: system

- &snapshot
  id: asmcanon-snapshot
  name: canonical copies of assembly are current
  description: Keeps a canonical copy beside each assembly file, for reviews on the web.
  entry: asmcanon hook snapshot
  language: rust
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0
  args: [--]
  files: '\.(s|ptx)(\.canon)?$'
  require_serial: true
- <<: *snapshot
  id: asmcanon-snapshot-system
  language: system

- &fresh
  id: asmcanon-fresh
  name: assembly matches its sources
  description: Recompiles the listed sources, and fails if the assembly differs in more than names.
  entry: asmcanon hook fresh
  language: rust
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  always_run: true
- <<: *fresh
  id: asmcanon-fresh-system
  language: system
