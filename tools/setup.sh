#!/usr/bin/env bash
# Installs what Frameloom needs besides Rust, on Debian or Ubuntu. It does nothing when all is there.
#
#   tools/setup.sh [run|test|lint]
#
#   run   a linker, the Vulkan loader, a software driver if there is no other, and the X11 libraries of the window
#   test  also Mesa's drivers, a virtual display, git, Chromium, the wasm32 target and wasm-bindgen (the default)
#   lint  also shellcheck, rustfmt and clippy
set -euo pipefail
cd "$(dirname "$0")/.."

readonly WASM_TARGET=wasm32-unknown-unknown
readonly level=${1:-test}
missing=()

say() { echo "setup: $*" >&2; }
has() { command -v "$1" >/dev/null; }

# Adds those of the packages that are not installed.
want() {
    local package
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
}

has_vulkan_driver() {
    [[ -n ${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-} ]] ||
        compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null || compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null
}

want_for_running() {
    has cc || want gcc
    want libc6-dev libvulkan1 libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0
    # The tests want the software driver even beside a card's own.
    if [[ $level != run ]] || ! has_vulkan_driver; then
        want mesa-vulkan-drivers
    fi
}

want_for_tests() {
    want xvfb xdotool x11-apps
    has git || want git
    if has chromium || has chromium-browser || has google-chrome; then
        return
    elif grep -qsE '^ID(_LIKE)?=.*ubuntu' /etc/os-release; then
        want chromium-browser
    else
        want chromium
    fi
}

install_packages() {
    if ! has apt-get; then
        say "this is not Debian or Ubuntu, so no packages are installed; the top of $0 lists what is needed"
        return
    fi
    want_for_running
    [[ $level == run ]] || want_for_tests
    [[ $level != lint ]] || has shellcheck || want shellcheck
    ((${#missing[@]})) || return 0

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    if ((EUID != 0)); then
        has sudo || { say "there is no sudo; as root, run: apt-get install ${missing[*]}" && exit 1; }
        apt=(sudo "${apt[@]}")
    fi
    say "installing ${missing[*]} with apt-get"
    # One dead source fails the update, and the packages may well come from the others.
    "${apt[@]}" update >&2 || say "apt-get update failed; trying with the lists that there are"
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
}

install_wasm_tools() {
    if [[ ! -d $(rustc --print target-libdir --target $WASM_TARGET) ]]; then
        say "adding the $WASM_TARGET target with rustup"
        rustup target add $WASM_TARGET
    fi
    # The program must match the crate exactly. It goes under target/, so as not to replace another project's.
    local version
    version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p}' Cargo.lock)
    if [[ $(PATH="$PWD/target/tools/bin:$PATH" wasm-bindgen --version 2>/dev/null) != "wasm-bindgen $version" ]]; then
        say "building wasm-bindgen $version into target/tools"
        cargo install wasm-bindgen-cli --locked --version "$version" --bin wasm-bindgen --root target/tools
    fi
}

install_linters() {
    if ! cargo fmt --version &>/dev/null || ! cargo clippy --version &>/dev/null; then
        say "adding rustfmt and clippy with rustup"
        rustup component add rustfmt clippy
    fi
}

if (($# > 1)) || [[ ! $level =~ ^(run|test|lint)$ ]]; then
    echo "usage: $0 [run|test|lint]" >&2
    exit 2
fi
has cargo || { say "cargo is not on PATH; install Rust first (https://rustup.rs)" && exit 1; }
install_packages
[[ $level == run ]] || install_wasm_tools
[[ $level != lint ]] || install_linters
