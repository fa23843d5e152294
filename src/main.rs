fn main() {
    shaderlive::run()
}
