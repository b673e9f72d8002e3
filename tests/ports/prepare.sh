#!/bin/sh
# Runs a command with the other platforms ready in .tools/ports: a Windows JDK under Wine, an Arm
# JRE for qemu, and glibc 2.17 with a JDK. It fetches those, and needs Debian and micromamba.
set -eu
here=$(cd "$(dirname -- "$0")" && pwd)
cross=$here/../../.tools/cross
tools=$here/../../.tools/ports
mkdir -p "$tools"

if ! command -v wine >/dev/null || ! command -v qemu-aarch64 >/dev/null; then
  echo "$0: run apt-get install --no-install-recommends wine wine64 qemu-user" >&2
  exit 2
fi

[ -e "$tools/windows/Library/lib/jvm/bin/java.exe" ] ||
  micromamba create -q -y -p "$tools/windows" -c conda-forge --platform win-64 openjdk=17
[ -e "$tools/glibc/lib/jvm/bin/java" ] ||
  micromamba create -q -y -p "$tools/glibc" -c conda-forge sysroot_linux-64=2.17 openjdk=17

# Apt gets a state of its own, so the system learns of no new architecture.
if [ ! -e "$tools/arm/jdk/bin/java" ]; then
  rm -rf "$tools/arm"
  mkdir -p "$tools/arm/apt/lists/partial" "$tools/arm/root" "$tools/arm/jdk/bin"
  (
    cd "$tools/arm/apt"
    touch status
    set -- -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::Cache="$PWD" \
      -o Dir::State="$PWD" -o Dir::State::status="$PWD/status" -o APT::Sandbox::User="$(id -un)"
    apt-get "$@" update
    apt-get "$@" download openjdk-17-jre-headless libc6 libstdc++6 libgcc-s1 zlib1g
    for package in *.deb; do
      dpkg -x "$package" ../root
    done
    # Links into /etc would lead to the host's files.
    find ../root -type l -lname '/*' -exec sh -c 'ln -sfn "$0$(readlink "$1")" "$1"' "$PWD/../root" {} \;
  )
  cp "$tools/arm/root/usr/lib/jvm/java-17-openjdk-arm64/release" "$tools/arm/jdk"
  cp "$here/arm-java.sh" "$tools/arm/jdk/bin/java"
fi

export WINEPREFIX="$tools/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml='
mkdir -p "$WINEPREFIX"
# Otherwise each test would start Wine's services, and seem to leave them behind.
wineserver --persistent
trap 'wineserver --kill' EXIT
wineboot >/dev/null 2>&1
stand_in=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
[ -e "$stand_in" ] || "$cross/zig/bin/python" -m ziglang cc -target x86_64-windows-gnu -shared \
  -o "$stand_in" "$here/bcryptprimitives.c"
"$@"
