//! Input that is too large, half typed or random is refused in words, and crashes nothing.

use shaderlive::internals::diagnostic::File;
use shaderlive::internals::source::embedded;

use crate::support::{plain, problems, shaders};
use crate::{excess, readers};

fn on_deep_stack(work: fn()) {
    shaderlive::internals::stack::spawn("test", work).unwrap().join().unwrap()
}

#[test]
fn a_crash_is_reported_in_the_words_that_the_other_tests_look_for() {
    let message = shaderlive::internals::stack::catch_panic(|| std::panic::resume_unwind(Box::new("on purpose")));
    assert_eq!(message, Err::<(), _>("shaderlive crashed on this file: on purpose".into()));
}

#[test]
fn each_limit_is_refused_under_caps() {
    let refuse = |case: &excess::Case| {
        let folder = tempfile::tempdir().unwrap();
        case.write(folder.path()).and_then(|()| case.refuse(folder.path(), 6, 60)).err()
    };
    let failures: Vec<_> = excess::cases().iter().filter_map(refuse).map(|error| error.to_string()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn large_but_honest_text_is_within_the_limits() {
    let layer = |at: usize| format!("let v{} = array({});", at + 1, format!("abs(v{at}[0]), f(v{at}), ").repeat(8));
    for text in [
        plain(&format!("uv, uv.x{}", "+1".repeat(19_000))),
        format!("const table = array({});{}", "1.5e-3, -.5, ".repeat(11_000), plain("uv, table[i32(uv.x)]")),
        format!(
            "fn f(a: array<f32, 16>) -> f32 {{ return a[0]; }}\nfn g(v0: array<f32, 16>) {{ {} }}{}",
            (0..20).map(layer).collect::<String>(),
            plain("uv, 0")
        ),
    ] {
        assert_eq!(problems(&text), [""; 0]);
    }
}

/// A sample here; with `EVERY_PREFIX` set, all of them.
#[test]
fn half_typed_examples_crash_nothing() {
    on_deep_stack(|| {
        let step = if std::env::var_os("EVERY_PREFIX").is_some() { 1 } else { 97 };
        for (name, text) in embedded::examples() {
            let check = |text: &str| readers::check(File::new(shaders().join(format!("{name}.wgsl")), text));
            let good = text.char_indices().step_by(step).filter(|&(end, _)| check(&text[..end])).count();
            assert!(check(text) && good < text.len() / step / 2, "{name}");
        }
    })
}

#[test]
fn mutated_input_crashes_no_reader() {
    on_deep_stack(|| {
        let mut random = fastrand::Rng::with_seed(8);
        for (reader, seed) in readers::ALL.iter().flat_map(|it| (it.seeds)().into_iter().map(move |seed| (it, seed))) {
            assert!((reader.read)(&seed), "{} refuses {}", reader.name, String::from_utf8_lossy(&seed));
            for _ in 0..40 {
                let [to, from] = [(); 2].map(|()| random.usize(..seed.len()));
                let [removed, added] = [to, from].map(|start| start..seed.len().min(start + random.usize(..12)));
                let mut bytes = seed.clone();
                bytes.splice(removed, seed[added].iter().copied());
                (reader.read)(&bytes);
            }
        }
    })
}
