# SPIR-V as spirv-dis writes it. How an id is spelled never matters, since friendly names go by
# position too: a name comes from OpName, or else from the definition.
version: 1
name: spirv
description: SPIR-V, from spirv-dis

detect:
  lines: ['; SPIR-V', 'OpCapability ', 'OpMemoryModel ']
  extensions: spvasm
  priority: 5

syntax:
  comments: ;
  # Operands that start as a mnemonic does.
  keywords: OpenCL* Opt* Opaque*

directives:
  function_start: OpFunction
  function_end: OpFunctionEnd

labels:
  prefix: L_

effects:
  phis: OpPhi

ssa:
  values: '%'
  mnemonic_prefix: Op
  statements: Op*
  outer_results: >-
    OpFunction OpType* OpConstant* OpSpecConstant* OpVariable OpUntypedVariableKHR OpUndef OpString
    OpExtInst* OpDecorationGroup OpAsm*INTEL OpAlias*INTEL
  blocks: OpLabel
  types: OpType* OpExtInstImport
  removable: OpType* OpConstant* OpString OpExtInstImport OpUndef
  annotations: OpName OpMemberName OpDecorate OpDecorateId OpDecorateString OpMemberDecorate OpMemberDecorateString
  names: OpName OpEntryPoint
  kept_comments: ['; Version:']

  # Not DebugPrintf or DebugBreak, which do something.
  debug:
    - {match: '^Op(?:Member)?Name ', hint: 'Name '}
    - {match: '^Op(?:No)?Line\b', hint: Line}
    - {match: '^OpSource', hint: OpSource}
    - {match: '^OpExtension "SPV_KHR_non_semantic_info"', hint: non_semantic}
    - match: '^\S+ = OpExtInst\w* \S+ \S+ Debug(?:Build|Comp|Decl|Entry|Expr|Func|Global|Imp|In[fl]|L[eio]|M[ao]|No|Op|S[cot]|Type|Value)'
      hint: ' Debug'
  banners:
    - {match: '^OpModuleProcessed ', hint: OpModuleProcessed}

  # Matched against a definition and its decorations, with the operands under their new names.
  definitions:
    - {match: '= OpTypeVoid', hint: OpTypeVoid, with: void}
    - {match: '= OpTypeBool', hint: OpTypeBool, with: bool}
    - {match: '= OpTypeInt (?:32|(\d+)) 1', hint: OpTypeInt, with: int$1}
    - {match: '= OpTypeInt (?:32|(\d+)) 0', hint: OpTypeInt, with: uint$1}
    - {match: '= OpTypeFloat (?:32|(\d+))$', hint: OpTypeFloat, with: float$1}
    - {match: '= OpTypeVector %(\S+) (\d+)', hint: OpTypeVector, with: v$2$1}
    - {match: '= OpTypeMatrix %(\S+) (\d+)', hint: OpTypeMatrix, with: mat$2$1}
    - {match: '= OpTypeArray %(\S+) %(\S+)', hint: OpTypeArray, with: arr_$1_$2}
    - {match: '= OpTypeRuntimeArray %(\S+)', hint: OpTypeRuntimeArray, with: arr_$1}
    - {match: '= OpTypePointer (\w+) %(\S+)', hint: OpTypePointer, with: ptr_$1_$2}
    - {match: '= OpTypeStruct', hint: OpTypeStruct, with: 'struct#'}
    - {match: '= OpTypeFunction %(\w+)', hint: OpTypeFunction, with: 'fn_$1#'}
    - {match: '= OpTypeImage %(\S+) (\w+)', hint: OpTypeImage, with: image$2_$1}
    - {match: '= OpTypeSampledImage %(\S+)', hint: OpTypeSampledImage, with: sampled_$1}
    - {match: '= OpConstant %(\S+) (\S+)$', hint: 'OpConstant ', with: $1_$2}
    - {match: '= OpConstantNull %(\S+)$', hint: OpConstantNull, with: null_$1}
    - {match: '= OpConstantTrue', hint: OpConstantTrue, with: 'true'}
    - {match: '= OpConstantFalse', hint: OpConstantFalse, with: 'false'}
    - {match: '= OpUndef %(\S+)', hint: OpUndef, with: undef_$1}
    - {match: '= OpExtInstImport "([\w.]+)"', hint: OpExtInstImport, with: $1}
    - {match: '= OpFunction ', hint: 'OpFunction ', with: function}
    - {match: '= Op(?:Variable|\w*Constant).* BuiltIn (\w+)', hint: BuiltIn, with: gl_$1}
    - {match: '= OpConstantComposite %(\w+)\S* %(?:[a-z\d]+(_[-\w.]+))?', hint: Composite, with: '$1$2#'}
    - {match: '= OpVariable %ptr_(?:Uniform|StorageBuffer|PushConstant)_(\w+) ', hint: OpVariable, with: the$1}
    - {match: '= OpVariable .* Binding (\d+).* DescriptorSet 0', hint: Binding, with: binding$1}
    - {match: '= OpVariable .* Binding (\d+).* DescriptorSet (\d+)', hint: Binding, with: set$2_binding$1}
    - {match: '= OpVariable \S+ (\w+).* Location (\d+)', hint: Location, with: $1$2}
    - {match: '= OpVariable \S+ (PushConstant)', hint: PushConstant, with: $1}
    - {match: '= OpSpecConstant.* SpecId (\d+)', hint: SpecId, with: spec$1}

  instructions:
    - {names: OpVariable, stem: var <stored>}
    - {names: OpStore, stores: true}
    - {names: OpFunctionParameter, stem: arg}
    - {names: OpLoad, stem: ld <source>}
    - {names: OpAccessChain OpInBoundsAccessChain OpPtrAccessChain OpInBoundsPtrAccessChain, stem: <source> <numbers>}
    - {names: OpPhi, stem: phi <type> <constants>}
    - {names: OpFunctionCall, stem: call <callee>}
    - {names: OpExtInst, stem: <word> <constants>}
    - {names: OpCompositeExtract, stem: extract <constants>}
    - {names: OpCompositeInsert, stem: insert <constants>}
    - {names: OpCompositeConstruct, stem: make <type>}
    - {names: OpVectorShuffle, stem: shuffle <constants>}
    - {names: OpVectorTimesScalar OpMatrixTimesScalar, stem: scale <constants>}
    - {names: OpImageSample*, stem: sample}
    - {names: OpIEqual OpF*ordEqual OpFOrdEqual, stem: eq <constants>}
    - {names: Op*NotEqual, stem: ne <constants>}
    - {names: Op*LessThan, stem: lt <constants>}
    - {names: Op*LessThanEqual, stem: le <constants>}
    - {names: Op*GreaterThan, stem: gt <constants>}
    - {names: Op*GreaterThanEqual, stem: ge <constants>}
    - {names: OpShiftLeftLogical, stem: shl <constants>}
    - {names: OpShiftRight*, stem: shr <constants>}
    - {names: OpBranchConditional, targets: then else}
    - {names: OpSelectionMerge, targets: endif}
    - {names: OpLoopMerge, targets: exit continue}
    - {names: OpSwitch, targets: default case}

examples:
  - same: raw ids and friendly names, and the order of the declarations
    a: |
      %1 = OpTypeFloat 32
      %2 = OpConstant %1 2
      %3 = OpTypeFunction %1
      %4 = OpFunction %1 None %3
      %5 = OpLabel
      %6 = OpFMul %1 %2 %2
      OpReturnValue %6
      OpFunctionEnd
    b: |
      %float = OpTypeFloat 32
      %9 = OpTypeFunction %float
      %float_2 = OpConstant %float 2
      %12 = OpFunction %float None %9
      %3 = OpLabel
      %40 = OpFMul %float %float_2 %float_2
      OpReturnValue %40
      OpFunctionEnd
  - differ: two buffers trade bindings
    a: |
      OpDecorate %_ Binding 0
      OpDecorate %__0 Binding 1
      %_ = OpVariable %block Uniform
      %__0 = OpVariable %block Uniform
      %main = OpFunction %void None %type
      OpCopyMemory %_ %__0
      OpFunctionEnd
    b: |
      OpDecorate %_ Binding 1
      OpDecorate %__0 Binding 0
      %_ = OpVariable %block Uniform
      %__0 = OpVariable %block Uniform
      %main = OpFunction %void None %type
      OpCopyMemory %_ %__0
      OpFunctionEnd
  - differ: which of two like results is decorated
    a: "OpDecorate %2 NoContraction\n%1 = OpFunction %f None %t\n%2 = OpFMul %f %x %x\n%3 = OpFMul %f %2 %2\nOpFunctionEnd"
    b: "OpDecorate %3 NoContraction\n%1 = OpFunction %f None %t\n%2 = OpFMul %f %x %x\n%3 = OpFMul %f %2 %2\nOpFunctionEnd"
  - differ: which result a group decorates
    a: "%g = OpDecorationGroup\nOpGroupDecorate %g %2\n%1 = OpFunction %f None %t\n%2 = OpFMul %f %x %x\n%3 = OpFMul %f %2 %2\nOpFunctionEnd"
    b: "%g = OpDecorationGroup\nOpGroupDecorate %g %2\n%1 = OpFunction %f None %t\n%3 = OpFMul %f %x %x\n%2 = OpFMul %f %3 %3\nOpFunctionEnd"
  - differ: a constant that only its decoration gives a use
    a: "OpDecorate %s BuiltIn WorkgroupSize\n%n = OpConstant %uint 64\n%s = OpConstantComposite %v3uint %n %n %n"
    b: "OpDecorate %s BuiltIn WorkgroupSize\n%n = OpConstant %uint 32\n%s = OpConstantComposite %v3uint %n %n %n"
  - differ: the version of the module
    a: "; SPIR-V\n; Version: 1.0\nOpCapability Shader"
    b: "; SPIR-V\n; Version: 1.6\nOpCapability Shader"
  - differ: code on the line of an OpLine
    a: "%1 = OpFunction %f None %t\nOpLine %s 1 2 OpStore %p %x\nOpFunctionEnd"
    b: "%1 = OpFunction %f None %t\nOpLine %s 1 2 OpStore %p %y\nOpFunctionEnd"
  - same: the source language, though its name starts as a mnemonic does
    a: "OpMemoryModel Physical64 OpenCL\nOpSource OpenCL_C 102000"
    b: "OpMemoryModel Physical64 OpenCL"
