#!/usr/bin/env bash
# Unpacks Debian's arm64 liburing into .cache/, where the cross build finds it. It needs no root, and unlike installing
# liburing-dev:arm64 it changes nothing on the system.
set -euo pipefail
cd "$(dirname "$0")/.."
into=$PWD/.cache/liburing-arm64
[[ -e $into/usr/lib/aarch64-linux-gnu/liburing.a ]] && exit

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state/lists/partial" "$into"
touch "$state/status"
chmod 777 "$state"
cd "$state"
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
  -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state")
# A source that has no arm64 packages must not stop the others.
"${apt[@]}" update || true
"${apt[@]}" download liburing-dev
dpkg -x liburing-dev_*.deb "$into"
