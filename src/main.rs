fn main() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // Outside a desktop session, Mesa's device-select layer prints an "error" that is none.
        // SAFETY: no other thread exists yet, which only `main` can know.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    shaderlive::run()
}
