# shellcheck shell=bash
# Shared by with-ssh-hosts and with-slurm: two hosts on an isolated private network.
# Source it with the rig's arguments, after setting `programs` and `packages`. It restarts the rig inside namespaces.
die() { echo "${0##*/}: $*" >&2; exit 125; }

if [[ ${1-} != --inside || $$ != 1 ]]; then
  (($#)) || die "usage: ${0##*/} CMD..."
  ((EUID == 0)) || die "needs root"
  hash "${programs[@]}" ip unshare setpriv 2>/dev/null || die "needs Debian packages: $packages iproute2 util-linux"
  unshare --net --mount --uts --pid --fork true || die "needs namespaces"
  # If this process dies, so does the PID namespace, and with it all daemons, mounts and links.
  setpriv --pdeathsig KILL unshare --net --mount --uts --pid --mount-proc --kill-child "$BASH" "$0" --inside "$@"
  exit
fi
trap 'exit 130' INT
trap 'die "set-up failed at line $LINENO"' ERR

rig=/run/rig
export RIG_HOST_DIR=$rig/local

start() { setsid "${@:2}" &>"$rig/$1.log" & }

await() {
  until "$@" &>"$rig/await.log"; do
    ((SECONDS < 60)) || { tail "$rig"/*.log >&2; die "timed out on: $*"; }
    sleep 0.1
  done
}

# make_network STEM: for the hosts STEM1 and STEM2. This machine is called control.
make_network() {
  mount -t tmpfs -o mode=755 rig /run
  mkdir -p "$RIG_HOST_DIR"
  printf '%s\n' '127.0.0.1 localhost' "192.0.2.1 ${1}1" "192.0.2.2 ${1}2" '192.0.2.100 control' >"$rig/hosts"
  mount --bind "$rig/hosts" /etc/hosts
  hostname control
  ip link set lo up
  ip link add rig0 up type bridge
  ip address add 192.0.2.100/24 dev rig0
}

# start_host NAME DAEMON...
start_host() {
  ip netns add "$1"
  ip link add "$1" up master rig0 type veth peer name eth0 netns "$1"
  ip -n "$1" address add "192.0.2.${1: -1}/24" dev eth0
  ip -n "$1" link set eth0 up
  ip -n "$1" link set lo up
  # shellcheck disable=SC2016 # the inner shell expands these
  start "$1" nsenter --net="/run/netns/$1" unshare --uts --mount \
    sh -c 'hostname "$0" && mount -t tmpfs rig "$RIG_HOST_DIR" && exec "$@"' "$@"
}
