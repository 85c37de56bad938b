//! The timing model, on code whose speed follows from its rates.

use lanec::run::{Argument, Bottleneck, Launch, Speed};

use crate::{assemble, load};

/// Of `body`, a thousand times in a row.
fn speed(body: &str) -> Speed {
    let object = assemble(&format!(".rept 1000; {body}; .endr"));
    let launch = Launch::new("test", &[32]).timed(true);
    let summary = load(&object).run(launch, &mut [Argument::Buffer(&mut [0; 512])]).unwrap();
    summary.unwrap().speed.unwrap()
}

#[test]
fn a_full_simd_runs_at_the_rate_of_its_busiest_unit() {
    let cases = [
        ("s_add_u32 s4, s5, 1", 1, Bottleneck::ScalarUnit),
        ("v_add_f32 v2, v0, v0; v_add_f32 v3, v0, v0; s_mov_b32 s4, 0", 2, Bottleneck::VectorUnit),
        ("v_exp_f32 v2, v0; v_add_f32 v3, v0, v0", 4, Bottleneck::TranscendentalUnit),
        ("v_wmma_f32_16x16x16_f16 v[8:15], v[0:7], v[0:7], v[8:15]", 32, Bottleneck::VectorUnit),
        ("ds_store_b64 v1, v[0:1]", 4, Bottleneck::Lds),
        ("global_store_b128 v1, v[0:3], s[0:1]", 8, Bottleneck::Memory),
    ];
    for (body, each, bottleneck) in cases {
        let speed = speed(body);
        assert_eq!((speed.waves, speed.bottleneck), (16, bottleneck), "{body}");
        assert!((1000 * each..1050 * each).contains(&speed.cycles), "{body}: {speed:?}");
    }
}

#[test]
fn sixteen_waves_cannot_hide_a_wait_for_each_load() {
    let speed = speed("global_load_b32 v2, v1, s[0:1]; s_waitcnt vmcnt(0)");
    assert_eq!((speed.cycles / 1000, speed.bottleneck), (400 / 16, Bottleneck::Latency));
}
