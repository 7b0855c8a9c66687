#!/usr/bin/env bash
# Provides libclang and a static RocksDB, and prints the variables that point cargo at them.
# RocksDB is kept outside the checkout so that every profile and every clone shares one build.
set -euo pipefail

cache=${WEIR_BUILD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/weir-build}
say() { echo "weir: $*" >&2; }

find_libclang() {
    find ${LIBCLANG_PATH:+"$LIBCLANG_PATH"} "$cache/clang/lib" /usr/lib/llvm*/lib /usr/lib64 /usr/lib /usr/lib/*-linux-gnu \
        -maxdepth 1 \( -name 'libclang.so*' -o -name 'libclang-[0-9]*.so*' \) -printf '%h\n' -quit 2>/dev/null || true
}

install_libclang() {
    say "installing libclang, which generates RocksDB's Rust bindings"
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    if command -v apt-get >/dev/null; then
        "${as_root[@]}" apt-get update -q
        "${as_root[@]}" apt-get install -qy --no-install-recommends libclang-dev
    elif command -v dnf >/dev/null; then
        "${as_root[@]}" dnf install -y clang-libs
    elif command -v micromamba >/dev/null; then
        micromamba create -qy -p "$cache/clang" -c conda-forge libclang clang
    else
        say "found none of apt-get, dnf and micromamba: install libclang and set LIBCLANG_PATH"
        exit 1
    fi
}

build_rocksdb() {
    say "building RocksDB into $rocksdb: about 20 minutes on two cores, once per machine"
    local work=$rocksdb.work features
    case $(uname -m) in
        x86_64) features=+sse4.2,+pclmulqdq ;; # hardware CRC32C
        aarch64) features=+crc,+aes ;;
        *) features= ;;
    esac
    mkdir -p "$work/src" "$rocksdb"
    touch "$work/src/lib.rs"
    printf '%s\n' '[package]' 'name = "prebuild"' 'edition = "2024"' '[workspace]' '[dependencies]' \
        "librocksdb-sys = \"=${version%+*}\"" '[profile.release]' 'opt-level = 2' >"$work/Cargo.toml"
    (cd "$work" && env -u ROCKSDB_LIB_DIR RUSTFLAGS="-Ctarget-feature=$features" \
        cargo build --release --target-dir target)
    mv "$work"/target/release/build/librocksdb-sys-*/out/librocksdb.a "$rocksdb/"
    rm -rf "$work"
}

mkdir -p "$cache"
exec 9>"$cache/lock"
flock -n 9 || { say "waiting for another build of RocksDB to finish" && flock 9; }

[ -n "$(find_libclang)" ] || install_libclang >&2
LIBCLANG_PATH=$(find_libclang)
export LIBCLANG_PATH

version=$(sed -n '/^name = "librocksdb-sys"/{n;s/version = "\(.*\)"/\1/p}' "$(dirname "$0")/../Cargo.lock")
rocksdb=$cache/rocksdb-$version-$(uname -m)
[ -f "$rocksdb/librocksdb.a" ] || build_rocksdb >&2

printf '%s\n' '[env]' "LIBCLANG_PATH = '$LIBCLANG_PATH'" "ROCKSDB_LIB_DIR = '$rocksdb'" "ROCKSDB_STATIC = '1'"
