#!/usr/bin/env bash
# Usage: hosts.sh COUNT COMMAND [ARG...]
#
# Makes the test hosts host1 to hostCOUNT and runs the command on host1. Each is a network, IPC and
# UTS namespace with a veth to one bridge, and has no route elsewhere. The command's environment
# lets Open MPI's and MPICH's mpirun reach them, and makes both use TCP. It needs no root. The
# hosts vanish with their last process. The status is the command's, or 99 if a host keeps a segment.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
here=$(dirname "$(readlink -f "$0")")

if [[ ${1-} != --inside ]]; then
  if [[ $# -lt 2 || ! $1 =~ ^[1-9][0-9]?$ ]]; then
    echo "usage: $0 COUNT COMMAND [ARG...]" >&2
    exit 2
  fi
  exec unshare --user --map-root-user --mount --net "$here/hosts.sh" --inside "$@"
fi

count=$2
shift 2
# Only these processes see this mount, so not even a kill leaves a file.
mount -t tmpfs hosts /dev/shm
export TEST_HOSTS=/dev/shm
# mpirun splits its agent's name at spaces, which the checkout's may have.
shell=$TEST_HOSTS/shell
cp "$here/remote-shell.sh" "$shell"
echo '127.0.0.1 localhost' > "$TEST_HOSTS/names"
ip link add switch type bridge
ip link set switch up
for ((number = 1; number <= count; number++)); do
  name=host$number
  host=$TEST_HOSTS/$name
  # 198.18.0.0/15 is set aside for tests.
  address=198.18.0.$number
  echo "$address $name" >> "$TEST_HOSTS/names"
  mkdir "$host" "$host/tmp"
  touch "$host"/{net,ipc,uts}
  unshare --net="$host/net" --ipc="$host/ipc" --uts="$host/uts" hostname "$name"
  ip link add "$name" master switch up type veth peer name eth0 netns "$host/net"
  nsenter --net="$host/net" ip -batch - <<END
link set lo up
address add $address/24 dev eth0
link set eth0 up
END
done
mount --bind "$TEST_HOSTS/names" /etc/hosts

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_plm_rsh_agent=$shell OMPI_MCA_pml=ob1 OMPI_MCA_btl=tcp,self
# All hosts have the same cores, so each would bind its first rank to the first.
export OMPI_MCA_hwloc_base_binding_policy=none
# Open MPI 5 has other names for two of those.
export PRTE_MCA_plm_ssh_agent=$shell PRTE_MCA_hwloc_default_binding_policy=none
export HYDRA_LAUNCHER=rsh HYDRA_LAUNCHER_EXEC=$shell UCX_TLS=tcp,self
status=0
"$shell" host1 "exec ${*@Q}" || status=$?

# mpirun may return before the last of a killed job's processes is gone.
for ((number = 1; number <= count; number++)); do
  for ((tries = 100; tries > 0; tries--)); do
    segments=$(nsenter --ipc="$TEST_HOSTS/host$number/ipc" tail -n +2 /proc/sysvipc/shm)
    [[ -n $segments ]] || continue 2
    sleep 0.05
  done
  printf 'host%s keeps segments:\n%s\n' "$number" "$segments" >&2
  status=99
done
exit "$status"
