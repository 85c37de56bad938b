; Chips, wave sizes and target ids.

; RUN: lanec -mcpu=help | FileCheck %s --check-prefix=HELP
; HELP:      gfx900 wavefrontsize64 xnack
; HELP:      gfx942 wavefrontsize64 tgsplit sramecc xnack
; HELP-NEXT: gfx1030 wavefrontsize32 wavefrontsize64

; RUN: { not lanec %s -mcpu=gfx1211; not lanec %s -mcpu=gfx90a -mattr=+wavefrontsize32; } 2>&1 | FileCheck %s --check-prefix=WRONG
; WRONG: no chip `gfx1211`; the nearest is gfx1201
; WRONG: wave32, which gfx90a lacks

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
