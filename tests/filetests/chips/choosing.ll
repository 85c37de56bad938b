; Chips, wave sizes and target ids.

; RUN: lanec -mcpu=help | FileCheck %s --check-prefix=HELP
; HELP:      gfx900 wavefrontsize64 xnack
; HELP:      gfx942 wavefrontsize64 tgsplit sramecc xnack
; HELP:      gfx1030 wavefrontsize32 wavefrontsize64

; RUN: { not lanec %s -mcpu=gfx1211; not lanec %s -mcpu=gfx90a -mattr=+wavefrontsize32; } 2>&1 | FileCheck %s --check-prefix=WRONG
; WRONG: no chip `gfx1211`; the nearest is gfx1201
; WRONG: wave32, which gfx90a lacks

; RUN: { for id in gfx803 gfx1100:xnack+ gfx942:xnack "gfx942:xnack+ -mattr=-xnack"; do not lanec %s -mcpu=$id; done; } 2>&1 \
; RUN:   | FileCheck %s --check-prefix=REFUSED --implicit-check-not=nearest
; REFUSED: does not support the chip gfx803
; REFUSED: a target id for gfx1100 cannot have `:xnack+`
; REFUSED: a target id for gfx942 cannot have `:xnack`
; REFUSED: differ in `xnack`

; RUN: for version in 9.0a 9.4 11; do lanec %s -mtriple=amdgpu$version-amd-amdhsa -o -; done | FileCheck %s --check-prefix=TRIPLE
; TRIPLE: "amdgcn-amd-amdhsa--gfx90a"
; TRIPLE: "amdgcn-amd-amdhsa--gfx9-4-generic"
; TRIPLE: "amdgcn-amd-amdhsa--gfx11-generic"

; RUN: lanec %s -mcpu=gfx90a:xnack-:sramecc+ -o - | FileCheck %s --check-prefix=ID
; RUN: lanec %s -mcpu=gfx90a -mattr=+xnack,+sramecc,-xnack -o - | FileCheck %s --check-prefix=ID
; ID: .amdgcn_target "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-"
; ID: .wavefront_size: 64

; The flags of the ELF header, and what the metadata says of the chip, are llc's.
; RUN: for chip in $(lanec -mcpu=help | cut -d' ' -f1) "gfx906 -mattr=-sramecc,+xnack"; do \
; RUN:   for cc in lanec llc; do \
; RUN:     $cc %s -mtriple=amdgcn-amd-amdhsa -mcpu=$chip -filetype=obj -o %t.o; \
; RUN:     { od -j 48 -N 4 -x %t.o; llvm-readelf --notes %t.o | grep -E 'target|wavefront_size|processor_mode|agpr'; } > %t.$cc; \
; RUN:   done; \
; RUN:   cmp %t.lanec %t.llc || exit 1; \
; RUN: done

define amdgpu_kernel void @k() {
  ret void
}
