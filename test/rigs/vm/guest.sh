# Process 1 of with-vm's guest: sets up the devices, runs "$@" and powers off. with-vm puts its variables before this.
set -eE
trap 'echo "with-vm: in the guest, this failed: $BASH_COMMAND"; exit 1' ERR
export PATH=/usr/sbin:/usr/bin:/sbin:/bin DM_DISABLE_UDEV=1
sectors=$((bytes / 512))

# given NAME VALUE: passes RIG_NAME to the command.
given() { local name=${1^^}; export "RIG_${name//-/_}=$2"; }

# Repeats a command until it succeeds, for a minute or more.
retry() {
  local try
  for try in {1..300}; do "$@" && return; sleep 0.2; done
  false
}

# Sets `member` to the disk with this serial number.
disk() { retry find_disk "$1"; }
find_disk() {
  local path serial
  for path in /sys/block/nvme*; do
    member=/dev/${path##*/}
    [[ -b $member ]] && read -r serial <"$path/device/serial" && [[ $serial == "$1" ]] && return
  done
  false
}

# There is no udev, so make its link.
link() { ln -sf "../$(dmsetup info -c --noheadings -o blkdevname "$1")" "/dev/mapper/$1"; }
mapped() { dmsetup create "$1" --table "0 $sectors $2" "${@:3}"; link "$1"; given "$1" "/dev/mapper/$1"; }

# The write cache is the page cache behind a loop device. Cut off from the media, it is dropped unwritten.
power() {
  export PATH=/usr/sbin:/usr/bin:/sbin:/bin DM_DISABLE_UDEV=1
  table() { dmsetup load "$1" --table "0 $sectors $2"; dmsetup resume --nolockfs --noflush "$1"; }
  case ${1-} in
    off) table media error; table volatile error; losetup --detach /dev/loop99 ;;
    on)
      table media "linear $member 0"
      sync /dev/mapper/media 2>/dev/null || true # Takes the error that the cut left for the next flush.
      losetup /dev/loop99 /dev/mapper/media
      table volatile 'linear /dev/loop99 0' ;;
    *) echo 'usage: power off|on' >&2; return 2 ;;
  esac
}

add_volatile() {
  modprobe dm_mod
  disk volatile
  mapped media "linear $member 0"
  mapped volatile error
  unset RIG_MEDIA
  { echo '#!/bin/bash -e'; declare -p member sectors; declare -f power; echo 'power "$@"'; } >/usr/bin/power
  chmod +x /usr/bin/power
  /usr/bin/power on
}

add_nfs() {
  modprobe -a nfsd nfsv4
  mkdir -p /tmp/.export /run/nfs
  busybox mount -t nfsd x /proc/fs/nfsd
  exportfs -o rw,fsid=0,no_root_squash,insecure 127.0.0.1:/tmp/.export
  rpc.mountd --no-nfs-version 3
  rpc.nfsd --no-nfs-version 3 --grace-time 10 --lease-time 10 2
  echo Y >/proc/fs/nfsd/v4_end_grace || true
  mount -t nfs4 -o vers=4.2 127.0.0.1:/ /run/nfs
  given nfs /run/nfs
}

add_smb() {
  modprobe cifs
  mkdir -p /tmp/.share /run/smb /run/samba
  cat >/run/samba/smb.conf <<CONF
[global]
interfaces = 127.0.0.1
bind interfaces only = yes
smb ports = 445
load printers = no
private dir = /run/samba
state directory = /run/samba
cache directory = /run/samba
log file = /run/samba/log
[share]
path = /tmp/.share
read only = no
CONF
  # Samba looks up the host's name.
  echo localhost >/proc/sys/kernel/hostname
  echo '127.0.0.1 localhost' >/etc/hosts
  printf 'rig\nrig\n' | smbpasswd -c /run/samba/smb.conf -s -a root
  smbd --configfile /run/samba/smb.conf
  retry grep -q ' 0100007F:01BD ' /proc/net/tcp
  # On a busy host, Samba's first answer can come too late.
  retry mount -t cifs -o username=root,password=rig //127.0.0.1/share /run/smb
  given smb /run/smb
}

add_zfs() {
  local module
  # In this order, each finds the symbols that it needs.
  for module in spl znvpair zcommon zavl icp zlua zzstd zunicode zfs; do insmod "$zfs/modules/$module.ko"; done
  ln -s "$zfs"/sbin/{zfs,zpool} /usr/sbin/
  ln -s "$zfs"/lib/*.so.* /usr/lib/x86_64-linux-gnu/
  disk zfs
  # Given a whole disk, zpool would partition it and wait for udev.
  echo , | sfdisk --quiet "$member"
  zpool create -o ashift=12 -o cachefile=none -m none rig "${member}p1"
  zfs create -o mountpoint=/run/zfs rig/data
  ZPOOL_IMPORT_UDEV_TIMEOUT_MS=0 zfs create -V "$bytes" rig/volume
  retry test -b /dev/zd0
  given zfs /run/zfs; given zvol /dev/zd0; given zfs-member "$member"
}

ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin; ln -s fd/1 /dev/stdout; ln -s fd/2 /dev/stderr
echo '+cpuset +cpu +io +memory +pids' >/sys/fs/cgroup/cgroup.subtree_control
modprobe -a virtio_blk crc32c_generic ext4 loop nvme
busybox mount -t ext4 /dev/vda /tmp
chmod 1777 /tmp
busybox ip link set lo up

for device in "${devices[@]}"; do
  case $device in linear | crypt | delay | flakey | log-writes | lvm)
    modprobe dm_mod; disk "$device"; given "$device-member" "$member" ;;
  esac
  case $device in
    nvme) disk nvme; given nvme "$member"; [[ ! -c ${member/nvme/ng} ]] || given nvme-char "${member/nvme/ng}" ;;
    spare | nvme4k | zoned | metadata | protected | extended | small | faulty | multipath)
      disk "$device"; given "$device" "$member" ;;
    null)
      modprobe null_blk gb=1 irqmode=2 "completion_nsec=$((delay_us * 1000))" hw_queue_depth=256
      given null /dev/nullb0 ;;
    linear) mapped linear "linear $member 0" ;;
    crypt) mapped crypt "crypt aes-xts-plain64 $(printf %032d%032d 1 2) 0 $member 0" --uuid CRYPT-PLAIN-crypt ;;
    delay) mapped delay "delay $member 0 $((delay_us / 1000))" ;;
    flakey) mapped flakey "flakey $member 0 3 1" ;;
    log-writes) disk log; given log-writes-log "$member"; mapped log-writes "log-writes $RIG_LOG_WRITES_MEMBER $member" ;;
    md)
      disk md1; given md-member "$member"; disk md2; given md-member2 "$member"; given md /dev/md0
      modprobe raid1
      mdadm --create "$RIG_MD" --quiet --run --assume-clean --level=1 -n 2 "$RIG_MD_MEMBER" "$RIG_MD_MEMBER2" ;;
    lvm)
      lvm vgcreate -q rig "$member"
      lvm lvcreate -qy --zero n --extents 100%FREE --name volume rig
      link rig-volume
      given lvm /dev/rig/volume ;;
    9p)
      mkdir /run/9p
      busybox mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000 scratch /run/9p
      given 9p /run/9p ;;
    nfs | smb | zfs | volatile) "add_$device" ;;
  esac
done

# Through pipes, because a port can be open only once, and the command may open /dev/stdout.
copies=()
for port in /sys/class/virtio-ports/*; do
  read -r name <"$port/name"
  mkfifo "/run/$name"
  busybox cat "/run/$name" >"/dev/${port##*/}" &
  copies+=($!)
done
cd "$folder"
trap - ERR
status=0
(
  for name in "${!RIG_@}"; do kept+=("$name=${!name}"); done
  eval "$environment"
  unset TMPDIR
  exec env -- "${kept[@]}" RIG_OUT=/run/out PATH="$PATH:/usr/sbin:/sbin" "$@"
) </dev/null >/run/stdout 2>/run/stderr || status=$?
echo "$status" >/run/rig/status
# What the command left running may hold the pipes open.
for try in {1..20}; do kill -0 "${copies[@]}" 2>/dev/null && sleep 0.1 || break; done
busybox poweroff -nf
