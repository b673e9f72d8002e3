#!/bin/sh
# Makes build/portable out of the tarball of `make dist` and the libraries that cross.sh has built
# for the platforms that are named.
set -eu
cd "$(dirname -- "$0")/.."
out=$PWD/build/portable
name=sysvdev-$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml | head -1)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
jar=${JAVA_HOME:+$JAVA_HOME/bin/}jar
installed=$scratch/$name/lib/sysvdev

tar -xzf build/distributions/"$name"-linux-*.tar.gz -C "$scratch"
for platform; do
  mkdir -p "$scratch/sysvdev/$platform"
  cp "target/cross/$platform"/*sysvdev.* "$scratch/sysvdev/$platform"
done
for file in "$installed"/*.jar "$installed/mpj/lib/mpj.jar"; do
  "$jar" --update --no-compress --file "$file" -C "$scratch" sysvdev
  chmod 644 "$file"
done

rm -rf "$out"
mkdir -p "$out"
cp -R "$installed"/*.jar "$installed/mpj" "$out"
for platform; do
  if [ -e "target/cross/$platform/sysvrun" ]; then
    install -m 755 "target/cross/$platform/sysvrun" "$scratch/$name/bin"
    install -m 644 "target/cross/$platform/libsysvdev.so" "$installed"
    tar -czf "$out/$name-$platform.tar.gz" --owner=0 --group=0 -C "$scratch" "$name"
  fi
done
ls -d "$out"/*
