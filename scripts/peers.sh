#!/usr/bin/env bash
# Installs the brokers that the benchmark runs beside Weir, and prints the folder to add to PATH.
set -euo pipefail

peers=${WEIR_BUILD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/weir-build}/peers
as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)

if ! dpkg -s activemq beanstalkd >/dev/null 2>&1; then
    "${as_root[@]}" apt-get update -q
    "${as_root[@]}" apt-get install -qy --no-install-recommends activemq beanstalkd
fi >&2
[ -d "$peers" ] || micromamba create -qy -p "$peers" -c conda-forge rabbitmq-server valkey-server >&2
echo "$peers/bin"
