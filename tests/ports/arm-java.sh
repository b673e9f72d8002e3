#!/bin/sh
# The java command of the Arm JRE. The kernel would not know to start qemu for it.
root=$(dirname -- "$0")/../../root
exec qemu-aarch64 -L "$root" "$root/usr/lib/jvm/java-17-openjdk-arm64/bin/java" "$@"
