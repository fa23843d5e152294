//! A host's effect plays its preset's keys.

use serde_json::json;
use shaderlive::Value;

use super::host::Host;
use crate::keys::{preset, ramp};
use crate::support::{eventually, shader};

#[test]
fn keys_and_sums_follow_the_hosts_time_around_the_loop_until_a_value_is_set() {
    let host = Host::new();
    let members = "speed: f32,\nphase: f32, // @integrate(speed)";
    let color = "vec3f(params.speed, params.phase, level) / 255";
    let mut effect = host.embed(&format!("//! @loop(4)\noverride level = 0.0;\n{}", shader(members, color)));
    let keys = json!({ "speed": ramp(json!(0), json!(96), "in"), "level": ramp(json!(0), json!(9), "linear") });
    effect.add_preset("rise", &preset(keys)).unwrap();
    effect.load_preset("rise").unwrap();
    let drawn = [1.0, 1.5, 0.5, 5.0].map(|time| host.draw(&mut effect, time));
    assert_eq!(drawn, [[24, 8, 0], [54, 27, 0], [6, 1, 0], [24, 8, 0]]);
    assert_eq!(effect.get("speed"), Some(Value::from(24.0)));
    eventually("the override's step", || host.draw(&mut effect, 7.0) == [96, 160, 9]);
    eventually("its step back", || host.draw(&mut effect, 9.0) == [24, 8, 0]);

    effect.set("speed", 24.0).unwrap();
    assert_eq!(host.draw(&mut effect, 9.5), [24, 20, 0]);
}
