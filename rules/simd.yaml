# SSE, AVX and AVX-512, as far as they name all their registers. x86 and Go's amd64 both extend this.
version: 1
name: simd
extends: gas
description: 'Shared by x86 and go-amd64: the vector instructions'

suffixes:
  float: {words: ps pd ss sd ph sh}
  packed: {words: ps pd ph}
  scalar: {words: ss sd sh}
  element: {words: b w d q}
  bits: {words: 8 16 32 64}
  width: {words: x y z l q}
  order: {words: 132 213 231}
  shape: {words: 128 32x2 32x4 32x8 64x2 64x4}
  predicate:
    words: >-
      eq lt le unord neq nlt nle ord eq_uq nge ngt false neq_oq ge gt true eq_os lt_oq le_oq unord_s
      neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq gt_oq true_us
  unsigned: {words: u}
  widening: {words: bw bd bq wd wq dq}
  narrowing: {words: wb db dw qb qw qd}

instructions:
  # SSE: two operands, and the upper lanes stay.
  - {names: movss movsd, operands: 'w r:mem | w r:const', stem: ld, traits: [keeps_upper]}
  - {names: movss movsd, operands: rw r, traits: [keeps_upper]}
  - {names: movaps movapd movups movupd movdqa movdqu, operands: 'w r:reg', stem: mov, traits: [copy, keeps_upper]}
  - {names: movaps movapd movups movupd movdqa movdqu lddqu movntdq movntdqa movntps movntpd movntq, operands: w r, stem: ld, traits: [keeps_upper]}
  - {names: pxor xorps xorpd, operands: rw r, stem: xor/zero, traits: [idiom, keeps_upper]}
  - {names: pcmpeq, suffixes: element, operands: rw r, stem: eq/ones, traits: [idiom, keeps_upper]}
  - {names: comiss comisd ucomiss ucomisd ptest, operands: r r}
  - {names: sqrt rsqrt rcp round movmsk, suffixes: packed, operands: w r..., traits: [keeps_upper]}
  - {names: pabs, suffixes: element, operands: w r, traits: [keeps_upper]}
  - {names: pmovsx pmovzx, suffixes: widening, operands: w r, traits: [keeps_upper]}
  - names: >-
      pshufd pshufhw pshuflw pshufw pmovmskb pextrb pextrw pextrd pextrq extractps movddup movshdup
      movsldup phminposuw aesimc aeskeygenassist cvtdq2pd cvtdq2ps cvtpd2dq cvtpd2ps cvtps2dq cvtps2pd
      cvttpd2dq cvttps2dq cvtsd2si cvtss2si cvttsd2si cvttss2si movq2dq movdq2q cvtpd2pi cvtps2pi cvttpd2pi cvttps2pi
      cvtpi2pd
    suffixes: width
    operands: w r...
    traits: [keeps_upper]
  - names: add sub mul div min max sqrt rsqrt rcp round and andn or shuf unpckl unpckh blend blendv dp hadd hsub addsub insert
    suffixes: float
    operands: rw r r...
    traits: [keeps_upper]
  - names: >-
      padd padds paddus psub psubs psubus pmull pmaxs pmaxu pmins pminu pavg pcmpgt psll psrl psra
      psign pinsr phadd phadds phsub phsubs pblend
    suffixes: element
    operands: rw r...
    traits: [keeps_upper]
  - names: >-
      movlps movlpd movhps movhpd movhlps movlhps
      pand pandn por pshufb palignr pslldq psrldq punpcklbw punpcklwd punpckldq punpcklqdq
      punpckhbw punpckhwd punpckhdq punpckhqdq packsswb packssdw packuswb packusdw pmulhw pmulhuw
      pmulhrsw pmuldq pmuludq pmaddwd pmaddubsw psadbw mpsadbw pblendvb pclmulqdq pclmullqlqdq
      pclmulhqlqdq pclmullqhqdq pclmulhqhqdq aesenc aesenclast aesdec aesdeclast sha1msg1 sha1msg2
      sha1nexte sha1rnds4 sha256msg1 sha256msg2 sha256rnds2 gf2p8mulb gf2p8affineqb gf2p8affineinvqb
      cvtsi2sd cvtsi2ss cvtsd2ss cvtss2sd cvtpi2ps extrq insertq movntsd movntss
    suffixes: width
    operands: rw r...
    traits: [keeps_upper]

  # AVX and AVX-512. A mask without {z} makes any destination merge.
  - {names: vmovaps vmovapd vmovups vmovupd vmovdqa vmovdqu vmovd vmovq vmovw, suffixes: bits, operands: 'w r:reg', stem: mov, traits: [copy]}
  - names: vmovaps vmovapd vmovups vmovupd vmovdqa vmovdqu vmovd vmovq vmovw vmovss vmovsd vmovsh vlddqu vmovntdq vmovntdqa vmovntps vmovntpd
    suffixes: bits
    operands: w r
    stem: ld
  - {names: vpxor vpxord vpxorq vxorps vxorpd kxorb kxorw kxord kxorq, operands: w r r, stem: xor/zero, traits: [idiom]}
  - {names: vpcmpeqb vpcmpeqw vpcmpeqd vpcmpeqq kxnorb kxnorw kxnord kxnorq, operands: w r r, stem: eq/ones, traits: [idiom]}
  - {names: vpternlogd vpternlogq, operands: 'rw r r r:255 | rw r r r:0xFF | rw r r r:0xff', stem: ternlog/ones, traits: [idiom]}
  - {names: vcomi vucomi vtest, suffixes: float, operands: r...}
  - {names: vptest kortest ktest, suffixes: element, operands: r r}
  - names: vgatherdps vgatherdpd vgatherqps vgatherqpd vpgatherdd vpgatherdq vpgatherqd vpgatherqq
    operands: 'rw rw:mask r | rw r rw | rw r'
    stem: gather
    traits: [consumes_mask]
  - names: vscatterdps vscatterdpd vscatterqps vscatterqpd vpscatterdd vpscatterdq vpscatterqd vpscatterqq
    operands: r r
    traits: [consumes_mask]
  # AMD's form has four operands; in Intel's, the destination is a source.
  - {names: vfmadd vfmsub vfnmadd vfnmsub vfmaddsub vfmsubadd, suffixes: float, operands: w r r r, stem: fma}
  - {names: vfmadd vfmsub vfnmadd vfnmsub vfmaddsub vfmsubadd, suffixes: order float, operands: rw r..., stem: fma}
  - {names: vpermi2 vpermt2 vfixupimm vdpbf16 vfmaddc vfcmaddc, suffixes: float, operands: rw r...}
  - names: vpermi2 vpermt2 vpternlog vpshldv vpshrdv vpdpbusd vpdpbusds vpdpwssd vpdpwssds vpmadd52huq vpmadd52luq
    suffixes: element
    operands: rw r...
  - names: >-
      vpdpbssd vpdpbssds vpdpbsud vpdpbsuds vpdpbuud vpdpbuuds vpdpwsud vpdpwsuds vpdpwusd vpdpwusds
      vpdpwuud vpdpwuuds vsha512msg1 vsha512msg2 vsha512rnds2 vsm3msg1 vsm3msg2 vsm3rnds2
    operands: rw r...
  - {names: vcmp, suffixes: predicate float, operands: w r...}
  - {names: vpcmp, suffixes: predicate unsigned element, operands: w r...}
  - names: >-
      vadd vsub vmul vdiv vmin vmax vsqrt vrsqrt vrcp vrsqrt14 vrcp14 vround vrndscale vand vandn vor
      vxor vshuf vunpckl vunpckh vblend vblendv vblendm vdp vhadd vhsub vaddsub vmov vmovl vmovh vmovhl
      vmovlh vmovmsk vinsert vextract vbroadcast vpermil vperm vmaskmov vcompress vexpand vgetexp
      vgetmant vscalef vrange vreduce vfpclass vfmulc vfcmulc vexp2 vrcp28 vrsqrt28 vpermil2
    suffixes: float width
    operands: w r...
  - names: >-
      vpadd vpadds vpaddus vpsub vpsubs vpsubus vpmull vpmaxs vpmaxu vpmins vpminu vpavg vpsll vpsrl
      vpsra vpsllv vpsrlv vpsrav vprol vpror vprolv vprorv vpshld vpshrd vpsign vpinsr vpextr vphadd
      vphadds vphsub vphsubs vpblend vpblendm vpblendv vpabs vpand vpandn vpor vpbroadcast vperm vpshuf
      vpmaskmov vpcompress vpexpand vpconflict vplzcnt vpopcnt vptestm vptestnm valign vpmovm2 vpmovmsk
      kmov kand kandn kor knot kadd kshiftl kshiftr
    suffixes: element
    operands: w r...
  - {names: vpmovsx vpmovzx kunpck, suffixes: widening, operands: w r...}
  - {names: vpmov vpmovs vpmovus, suffixes: narrowing, operands: w r}
  - {names: vinserti vinsertf vextracti vextractf vbroadcasti vbroadcastf vperm2i vperm2f vshufi vshuff, suffixes: shape, operands: w r...}
  - names: >-
      vpalignr vpslldq vpsrldq vpshufhw vpshuflw vpunpcklbw vpunpcklwd vpunpckldq vpunpcklqdq
      vpunpckhbw vpunpckhwd vpunpckhdq vpunpckhqdq vpacksswb vpackssdw vpackuswb vpackusdw vpmulhw
      vpmulhuw vpmulhrsw vpmuldq vpmuludq vpmaddwd vpmaddubsw vpsadbw vmpsadbw vdbpsadbw vphminposuw
      vmovddup vmovshdup vmovsldup vpmovb2m vpmovw2m vpmovd2m vpmovq2m vpbroadcastmb2q vpbroadcastmw2d
      vpmultishiftqb vpshufbitqmb vpclmulqdq vaesenc vaesenclast vaesdec vaesdeclast vaesimc
      vaeskeygenassist vgf2p8mulb vgf2p8affineqb vgf2p8affineinvqb vsm4key4 vsm4rnds4
    operands: w r...
  - names: >-
      vcvtdq2pd vcvtdq2ps vcvtpd2dq vcvtpd2ps vcvtps2dq vcvtps2pd vcvttpd2dq vcvttps2dq vcvtsd2si
      vcvtss2si vcvttsd2si vcvttss2si vcvtsi2sd vcvtsi2ss vcvtsd2ss vcvtss2sd vcvtph2ps vcvtps2ph
      vcvtudq2pd vcvtudq2ps vcvtqq2pd vcvtqq2ps vcvtuqq2pd vcvtuqq2ps vcvtpd2qq vcvtps2qq vcvtpd2udq
      vcvtps2udq vcvtpd2uqq vcvtps2uqq vcvttpd2qq vcvttps2qq vcvttpd2udq vcvttps2udq vcvttpd2uqq
      vcvttps2uqq vcvtusi2sd vcvtusi2ss vcvtsd2usi vcvtss2usi vcvttsd2usi vcvttss2usi vcvtsh2ss
      vcvtss2sh vcvtsh2sd vcvtsd2sh vcvtne2ps2bf16 vcvtneps2bf16 vcvtdq2ph vcvtudq2ph vcvtqq2ph vcvtuqq2ph
      vcvtw2ph vcvtuw2ph vcvtpd2ph vcvtps2phx vcvtph2pd vcvtph2dq vcvtph2udq vcvtph2qq vcvtph2uqq vcvtph2w
      vcvtph2uw vcvttph2dq vcvttph2udq vcvttph2qq vcvttph2uqq vcvttph2w vcvttph2uw vcvtsh2si vcvtsh2usi
      vcvttsh2si vcvttsh2usi vcvtsi2sh vcvtusi2sh
    suffixes: width
    operands: w r...
    stem: cvt
