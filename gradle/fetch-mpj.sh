#!/bin/sh
# Unpacks Debian's MPJ Express into the folder $1, in upstream's layout. Needs no root.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
(cd "$scratch" && apt-get -qq download libmpj-java liblog4j1.2-java)
for package in "$scratch"/*.deb; do
  dpkg -x "$package" "$scratch"
done
mkdir -p "$1/conf" "$1/lib"
cp "$scratch"/etc/mpj/* "$1/conf"
cp -L "$scratch/usr/share/java/log4j-1.2.jar" "$scratch"/usr/share/mpj/lib/*.jar "$1/lib"
