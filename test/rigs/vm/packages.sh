# Sourced by with-vm. Makes the guest's kernel and ZFS from Debian's packages, which are unpacked and never installed.

# cached FOLDER COMMAND...: unless FOLDER exists, runs COMMAND in an empty folder, which then takes that name.
cached() {
  local folder=$1 lock
  shift
  exec {lock}>"$folder.lock"
  flock "$lock"
  if [[ ! -d $folder ]]; then
    echo "with-vm: making $folder" >&2
    rm -rf "$folder.part"
    mkdir "$folder.part"
    # In the background, because `set -e` does nothing on the left of `||`.
    (cd "$folder.part"; "$@") >&2 &
    wait $! || die "could not make $folder (has apt-get update been run?)"
    mv "$folder.part" "$folder"
  fi
  exec {lock}>&-
}

apt=(-qq -o APT::Sandbox::User=root)

# use_release SUITE COMPONENT: points `apt` at that part of this machine's mirror, with package lists in this folder.
use_release() {
  local mirror
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | sed -n 1p)
  mkdir -p lists/partial
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 $2" >sources.list
  apt+=(-o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$PWD/lists"
    -o "Dir::Cache=$PWD/lists" -o Dir::State::status=/dev/null)
  apt-get "${apt[@]}" update
}

# fetch_kernel PACKAGE [SUITE]: the kernel, and the first userspace: busybox, and the modules that reach the share.
fetch_kernel() {
  local image version order file
  [[ -z ${2-} ]] || use_release "$2" main
  image=$(apt-cache "${apt[@]}" depends "$1" | awk '/Depends: linux-image/ { print $2; exit }')
  version=${image#linux-image-}
  apt-get "${apt[@]}" download "$image"
  dpkg-deb --fsys-tarfile ./*.deb | tar -x --exclude=sound --exclude=gpu --exclude=media --exclude='drivers/net'
  [[ -d lib ]] || ln -s usr/lib lib
  mv boot/vmlinuz-* vmlinuz
  depmod -b . "$version"
  mkdir -p initramfs/modules
  modprobe -d "$PWD" -S "$version" -a --show-depends virtio_pci virtio_console 9pnet_virtio 9p overlay |
    awk '$1 == "insmod" && !seen[$2]++ { printf "%02d %s\n", NR, $2 }' |
    while read -r order file; do xz -dcf "$file" >"initramfs/modules/$order.ko"; done
  cp /bin/busybox initramfs/
  rm -rf ./*.deb lists
}

# build_zfs VERSION: the modules of zfs-dkms for that kernel in modules/, and the programs in sbin/ and lib/.
build_zfs() {
  local deb sources=$PWD/unpacked/usr/src
  local headers=$sources/linux-headers-$1 common=$sources/linux-headers-${1%-amd64}-common
  apt-get "${apt[@]}" download "${headers##*/}" "${common##*/}" linux-kbuild-6.1
  use_release bookworm contrib
  apt-get "${apt[@]}" download zfs-dkms zfsutils-linux libnvpair3linux libuutil3linux libzfs4linux libzpool5linux
  for deb in ./*.deb; do dpkg-deb --extract "$deb" unpacked; done
  echo "include $common/Makefile" >"$headers/Makefile" # It names /usr/src.
  (
    cd "$sources"/zfs-*
    nice ./configure --quiet --with-config=kernel --with-linux="$common" --with-linux-obj="$headers"
    # Without debug information, the build is faster and needs no pahole.
    nice make --silent --jobs "$(nproc)" -C module CONFIG_DEBUG_INFO= CONFIG_DEBUG_INFO_BTF_MODULES=
  ) >build.log 2>&1 || { tail -n 20 build.log; false; }
  mkdir modules
  find "$sources"/zfs-*/module -name '*.ko' -exec mv -t modules {} +
  strip --strip-debug modules/*
  mv unpacked/sbin .
  mv unpacked/lib/x86_64-linux-gnu lib
  rm -rf ./*.deb lists unpacked
}
