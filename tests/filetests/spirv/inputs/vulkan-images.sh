#!/usr/bin/env bash
# Launches the kernels of ../vulkan-images.cl, from the module that is named.
set -euo pipefail
module=$1
launch() { lanec run "$module" --kernel "$@" | tr '\n' ' '; echo; }

for sampler in edge edge,linear border,linear; do
  launch shift --grid 4 iota:f32:1x4x1 "sampler:$sampler" 1 zeros:f32:1x4x1
done
for sampler in repeat repeat,linear mirror,linear; do
  launch shift --grid 4 iota:f32:1x4x1 "sampler:$sampler,normalised" 0.25 zeros:f32:1x4x1
done
launch border --grid 4 fill:i8:2x1:-5 zeros:i32:16
launch query --grid 1 fill:f32:2x3x4x2:1 zeros:i32:5
launch blend --grid 1 iota:f32:2x2x2x1 iota:f32:2x2x2x1 zeros:f32:3
launch choose --grid 4 iota:u32:4x1 fill:u32:4x1:0 iota:u32:4x1
