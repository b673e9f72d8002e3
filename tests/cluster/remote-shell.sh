#!/usr/bin/env bash
# Usage: remote-shell.sh HOST WORD...
# Stands in for ssh among the hosts of hosts.sh: a shell on HOST runs the words.
set -euo pipefail
host=$TEST_HOSTS/$1
if [[ ! -e $host/net ]]; then
  echo "there is no test host $1" >&2
  exit 255
fi
shift
# UCX finds its network devices in /sys, which shows those of whoever mounted it.
TMPDIR=$host/tmp exec nsenter --net="$host/net" --ipc="$host/ipc" --uts="$host/uts" \
  unshare --mount bash -c "mount -t sysfs sysfs /sys && $*"
