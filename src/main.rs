fn main() -> std::process::ExitCode {
    darkslide::run()
}
