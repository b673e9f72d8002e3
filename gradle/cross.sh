#!/bin/sh
# Builds the native library of each platform that is named, and sysvrun for Linux, into
# target/cross/PLATFORM. It fetches its tool chains with micromamba and pip, and needs no root.
# Cargo's CARGO_PROFILE_RELEASE_* variables apply.
set -eu
cd "$(dirname -- "$0")/.."
tools=$PWD/.tools/cross
rust=1.94.0

if [ ! -e "$tools/rust/bin/cargo" ]; then
  micromamba create -q -y -p "$tools/rust" -c conda-forge --no-deps "rust=$rust" "rust-src=$rust" \
    "rust-std-x86_64-unknown-linux-gnu=$rust" "rust-std-aarch64-unknown-linux-gnu=$rust" \
    "rust-std-x86_64-apple-darwin=$rust" "rust-std-aarch64-apple-darwin=$rust"
fi
if [ ! -e "$tools/zig/bin/cargo-zigbuild" ]; then
  python3 -m venv "$tools/zig"
  "$tools/zig/bin/pip" install -q ziglang==0.17.1 cargo-zigbuild==0.24.1
fi
export PATH="$tools/rust/bin:$tools/zig/bin:$PATH"
export CARGO_PROFILE_RELEASE_STRIP="${CARGO_PROFILE_RELEASE_STRIP:-symbols}"
export MACOSX_DEPLOYMENT_TARGET=11.0

# build FOLDER TARGET FILES [FLAG...]
build() {
  folder=$1 target=$2 files=$3
  shift 3
  cargo-zigbuild zigbuild --release --locked --target-dir "$folder" --target "$target" "$@"
  mkdir -p "target/cross/$platform"
  for file in $files; do
    cp -p "$folder/${target%%.*}/release/$file" "target/cross/$platform"
  done
}

for platform; do
  processor=$(echo "${platform#*-}" | sed s/amd64/x86_64/)
  case $platform in
    linux-*) build target/zig "$processor-unknown-linux-gnu.2.17" 'libsysvdev.so sysvrun' ;;
    macos-*) build target/zig "$processor-apple-darwin" libsysvdev.dylib --lib ;;
    # conda-forge's standard library for Windows needs Microsoft's linker, so this builds one.
    windows-*) (
      export RUSTC_BOOTSTRAP=1
      build target/zig-std "$processor-pc-windows-gnullvm" sysvdev.dll --lib \
        -Zbuild-std=std,panic_unwind
    ) ;;
    *) echo "$0: there is no platform $platform" >&2 && exit 2 ;;
  esac
done
