fn main() {
    shaderlive::cli::run()
}
