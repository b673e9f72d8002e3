#!/bin/sh
# Usage: build.sh [MPICC [FILE]]
# Builds the shim through which sysvdev reaches other hosts, against the MPI library of MPICC.
# sysvrun finds it at the default FILE; name any other with sysvrun --shim FILE.
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
mpicc=${1:-mpicc}
shim=${2:-$(dirname -- "$here")/libsysvdev-mpi.so}
if ! command -v -- "$mpicc" > /dev/null; then
  echo "$0: there is no $mpicc; load your MPI module, or install libopenmpi-dev or libmpich-dev" >&2
  exit 1
fi
if [ ! -w "$(dirname -- "$shim")" ]; then
  echo "$0: cannot write $shim; run $0 $mpicc FILE, then sysvrun --shim FILE" >&2
  exit 1
fi
"$mpicc" -O2 -Wall -Wextra -shared -fPIC -o "$shim" "$here/shim.c"
echo "Built $shim"
