//! Embeds the standard library anew when one of its files changes.

fn main() {
    for folder in ["graphs", "shaders", "configs"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
