//! Allocas that get no place in the frame, and arguments in registers of a caller's choice.

use crate::launches::{TARGETS, check, kernel};
use crate::{lanec, launch, load};

/// For what llc's code gets wrong on gfx900.
fn check_ours(ir: &str, items: u32, expected: impl Fn(u32) -> u32) {
    for target in TARGETS {
        let mut data = vec![0; items as usize];
        launch(&mut load(&lanec(target, ir)), items, &mut data).expect(target);
        assert_eq!(data, (0..items).map(&expected).collect::<Vec<_>>(), "{target}");
    }
}

#[test]
fn each_lane_may_ask_for_another_size() {
    let body = "%count = add i32 %id, 1
        %first = alloca i32, i32 %count, addrspace(5)
        %second = alloca i32, i32 %count, align 64, addrspace(5)
        %last = getelementptr i32, ptr addrspace(5) %first, i32 %id
        store volatile i32 %id, ptr addrspace(5) %last
        store volatile i32 1000, ptr addrspace(5) %second
        %a = load volatile i32, ptr addrspace(5) %last
        %b = load volatile i32, ptr addrspace(5) %second
        %address = ptrtoint ptr addrspace(5) %second to i32
        %misalignment = and i32 %address, 63
        %sum = add i32 %a, %b
        %result = add i32 %sum, %misalignment";
    check(&kernel(body), 40, |id| 1000 + id);
}

#[test]
fn an_alloca_in_a_loop_is_new_each_time() {
    let list = "
        define internal i32 @list(i32 %id) noinline {
          br label %grow
        grow:
          %head = phi ptr addrspace(5) [ poison, %0 ], [ %node, %grow ]
          %n = phi i32 [ 0, %0 ], [ %more, %grow ]
          %node = alloca { ptr addrspace(5), i32 }, addrspace(5)
          %more = add i32 %n, 1
          %payload = getelementptr i8, ptr addrspace(5) %node, i32 4
          store ptr addrspace(5) %head, ptr addrspace(5) %node
          store i32 %more, ptr addrspace(5) %payload
          %again = icmp ult i32 %n, %id
          br i1 %again, label %grow, label %walk
        walk:
          %item = phi ptr addrspace(5) [ %node, %grow ], [ %next, %walk ]
          %sum = phi i32 [ 0, %grow ], [ %total, %walk ]
          %next = load ptr addrspace(5), ptr addrspace(5) %item
          %field = getelementptr i8, ptr addrspace(5) %item, i32 4
          %value = load i32, ptr addrspace(5) %field
          %total = add i32 %sum, %value
          %is_last = icmp eq i32 %value, 1
          br i1 %is_last, label %exit, label %walk
        exit:
          ret i32 %total
        }";
    let body = "%once = call i32 @list(i32 %id)
        %twice = call i32 @list(i32 2)
        %result = add i32 %once, %twice";
    check_ours(&(kernel(body) + list), 9, |id| (id + 1) * (id + 2) / 2 + 6);
}

#[test]
fn restoring_the_stack_frees_what_came_after() {
    let body = "%count = or i32 %id, 1
        %top = call ptr addrspace(5) @llvm.stacksave.p5()
        %early = alloca i32, i32 %count, addrspace(5)
        store volatile i32 1, ptr addrspace(5) %early
        %was = ptrtoint ptr addrspace(5) %early to i32
        call void @llvm.stackrestore.p5(ptr addrspace(5) %top)
        %late = alloca i32, i32 %count, addrspace(5)
        store volatile i32 2, ptr addrspace(5) %late
        %is = ptrtoint ptr addrspace(5) %late to i32
        %result = sub i32 %is, %was";
    check(&kernel(body), 8, |_| 0);
}

#[test]
fn an_internal_function_takes_inreg_arguments() {
    let callee = "
        define internal i32 @scale(i32 inreg %factor, i32 %x) noinline {
          %product = mul i32 %factor, %x
          ret i32 %product
        }";
    check_ours(&(kernel("%result = call i32 @scale(i32 inreg 7, i32 %id)") + callee), 8, |id| 7 * id);
}
