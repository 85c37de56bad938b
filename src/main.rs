//! The `lanec` command.

fn main() -> std::process::ExitCode {
    keep_freed_memory();
    lanec::cli::main(std::env::args_os()).into()
}

/// glibc gives large blocks back to the kernel at once, and the next pass then pays for fresh pages, which is
/// a twelfth of all time. It takes for large whatever exceeds the largest block that was freed so far.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
}
