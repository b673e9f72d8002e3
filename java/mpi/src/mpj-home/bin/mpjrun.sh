#!/bin/sh
# sysvrun, under the name that scripts for MPJ Express use.
home=$(dirname -- "$(readlink -f -- "$0")")/..
if [ -f "$home/../sysvdev.jar" ] && [ -x "$home/../../../bin/sysvrun" ]; then
  exec "$home/../../../bin/sysvrun" "$@"
fi
# The folder has been copied out of its installation.
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$home/lib/starter.jar" "$@"
