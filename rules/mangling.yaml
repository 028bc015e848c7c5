# Counters and hashes that compilers put into symbols, whatever the target.
# What a pattern's groups capture is noise.
version: 1
name: mangling
description: 'Shared by all dialects: counters and hashes in symbols'

symbols:
  # CUDA: the path's hash, the file's name and a symbol's hash. With no public symbol, a process id.
  - {match: '_GLOBAL__N_(_.+)', hint: _GLOBAL__N__, component: true}
  - {match: '_INTERNAL_([0-9a-f]{8}_\d+_.+|\d+_tmpxft_.+)', hint: _INTERNAL_, component: true}
  - {match: '__nv_static_(\d+__[0-9a-f]{8}_\d+_.*?_[0-9a-f]{8}(?:_\d+)?)_.*', hint: __nv_static_}
  - {match: '.*__intern__([0-9a-f]{12,}).*', hint: __intern__}
  # CCCL (CUB and Thrust) puts its version and the architectures of the build into a namespace.
  - {match: '_V_(\d{6}_SM(?:_\d*[af]?)+)', hint: _V_, component: true, defined: true}
  - {match: 'CUB_(\d{6}(?:_SM)?(?:_\d*[af]?)+(?:NS)?)', hint: CUB_, component: true, defined: true}
  - {match: 'THRUST_(\d{6}(?:_SM)?(?:_\d*[af]?)+(?:NS)?)', hint: THRUST_, component: true, defined: true}
  # Rust. Outside the file, the hash is all that tells two instances of a generic function apart.
  - {match: '_?_ZN.*17h([0-9a-f]{16})E.*', hint: 17h, defined: true}
  # The newer scheme spells its type arguments, and hashes only crates.
  - {match: '_?_RN.*', each: 'Cs([0-9A-Za-z]{9,11})_u?\d', hint: _RN}
  - {match: '_?_RI.*', each: 'Cs([0-9A-Za-z]{9,11})_u?\d', hint: _RI}
  # A constant that another codegen unit uses.
  - {match: '_?(?:anon\.|alloc_)([0-9a-f]{32}(?:\.\d+)?\.llvm\.\d+)', hint: .llvm., defined: true, by: content}
  - {match: '_?(?:vtable|str|\.str)((?:\.\w+)?\.llvm\.\d+)', hint: .llvm., defined: true, by: content}
  # C++: clang's lambdas, g++'s initializer, and the Microsoft scheme's namespaces and funclets.
  - {match: '\$_(\d+)', hint: $_, component: true, internal: true}
  - {match: '_?_GLOBAL__sub_[ID]_(.+)', hint: _GLOBAL__sub_, defined: true}
  - {match: '.*', each: '\?A0x([0-9A-Fa-f]{1,8})@', hint: '?A0x', defined: true}
  - {match: '.*', each: '<lambda_([0-9a-f]+)>', hint: <lambda_, defined: true}
  - {match: '\?(?:catch|dtor|fin|filt)\$(\d+)@.*', hint: '@?0?', defined: true}
  # Numbered tables and names, then clones, then static locals. Other files link to an exported
  # symbol by its number, so that stays.
  - {match: '_?(?:CSWTCH|C|__func__|__FUNCTION__|__PRETTY_FUNCTION__)\.(\d+)(?:\.(\d+))?', hint: ., internal: true, by: content}
  - match: '[^.]+(?:\.[a-z_]+)*?\.(?:constprop|isra|part|cold|llvm|__uniq|lto_priv|specialized|_omp_fn|omp_outlined)\.(\d+)(?:\.[a-z_]+(?:\.(\d+))?)?(?:\.[a-z_]+(?:\.(\d+))?)?(?:\.[a-z_]+(?:\.(\d+))?)?'
    hint: .
    internal: true
  # ThinLTO exports a static function under its module's hash.
  - {match: '.+\.llvm\.(\d{8,})', hint: .llvm., defined: true}
  - {match: '[\w$.]*[A-Za-z_][\w$]*\.(\d+)', hint: ., internal: true, by: user}

analysis:
  panic_files: '*.rs'
