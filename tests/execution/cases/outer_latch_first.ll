; Nested loops whose outer latch comes before the inner one in reverse post-order.

declare i32 @LANE_ID()

define KERNEL_CC void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @LANE_ID()
  %at = zext i32 %lane to i64
  %src = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %at
  %dst = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %at
  %seed = load i32, ptr addrspace(1) %src, align 4
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %outer.latch ]
  %sum = phi i32 [ %seed, %entry ], [ %left, %outer.latch ]
  br label %inner
inner:
  %j = phi i32 [ %i, %outer ], [ %j.next, %inner.latch ]
  %x = phi i32 [ %sum, %outer ], [ %z, %inner.latch ]
  %y = mul i32 %x, 31
  %turn = add i32 %j, %lane
  %phase = urem i32 %turn, 5
  %breaks = icmp eq i32 %phase, 0
  br i1 %breaks, label %outer.latch, label %inner.latch
outer.latch:
  %left = add i32 %y, %j
  %i.next = add i32 %i, 1
  %rounds = and i32 %lane, 3
  %repeats = icmp ule i32 %i.next, %rounds
  br i1 %repeats, label %outer, label %end
inner.latch:
  %j.next = add i32 %j, 1
  store volatile i32 %y, ptr addrspace(1) %dst, align 4
  %z = xor i32 %y, %j.next
  br label %inner
end:
  store i32 %left, ptr addrspace(1) %dst, align 4
  ret void
}
