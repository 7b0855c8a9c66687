#!/usr/bin/env bash
# Builds the C library, and lays out its headers, its four names and a pkg-config file.
# Usage: c-library.sh DIST
set -euo pipefail

dist=$1
target=${CARGO_TARGET_DIR:-target}/release
mkdir -p "$dist/lib64/pkgconfig"
cargo run --quiet --release --locked --package weir-abi -- "$dist/inc"

# One archive is linked four times, since each library must have its own SONAME.
cargo rustc --release --locked --package weir-c --crate-type staticlib
echo '{ global: MQ*; mq*; local: *; };' >"$target/exports.map"
read -ra wanted < <(sed -n 's/^void \([A-Za-z0-9]*\)(.*/-Wl,--require-defined=\1/p' "$dist"/inc/*.h | xargs)
for name in libmqm.so libmqm_r.so libmqic.so libmqic_r.so; do
    # nodelete, because a callback's thread may outlive a dlclose.
    "${CC:-cc}" -shared -o "$dist/lib64/$name" "${wanted[@]}" "$target/libweir_c.a" -lpthread -ldl -lm \
        "-Wl,-soname=$name,--version-script=$target/exports.map,--gc-sections,--strip-debug" \
        -Wl,-z,defs,-z,relro,-z,now,-z,nodelete
done

version=$(cargo pkgid --package weir-c)
cat >"$dist/lib64/pkgconfig/weir.pc" <<EOF
prefix=\${pcfiledir}/../..
includedir=\${prefix}/inc
libdir=\${prefix}/lib64

Name: weir
Description: The MQI, from the Weir queue manager
Version: ${version##*@}
Cflags: -I\${includedir}
Libs: -L\${libdir} -lmqm_r
EOF
