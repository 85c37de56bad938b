; CRLF, a byte-order mark, a missing final newline and spaces in the path change nothing.
; RUN: lanec opt %s -o %t.clean
; RUN: sed 's/$/\r/' %s | lanec opt | cmp - %t.clean
; RUN: { printf '\xef\xbb\xbf'; cat %s; } | lanec opt | cmp - %t.clean
; RUN: head -c -1 %s > 'a b.ll' && lanec opt 'a b.ll' | cmp - %t.clean
; RUN: grep -q 'ret i32 7' %t.clean
target triple = "spirv64"

define i32 @f() #0 { ; a } in a comment, and a "
  /* and a { in this kind */
  ret i32 7
}
attributes #0 = { "key"="};" }
