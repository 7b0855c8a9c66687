# Each target does its own set-up. The first builds RocksDB, once for every profile and clone.

NATIVE := .cargo/native.toml

.PHONY: dist demo samples conformance test faults soak fuzz lint bench clean

dist: $(NATIVE)
	cargo build --release --locked --package weir
	rm -rf dist
	mkdir -p dist/bin
	install target/release/weir dist/bin/
	for name in $$(dist/bin/weir ibm-names); do ln -s weir dist/bin/$$name; done
	scripts/c-library.sh dist
	cp -R samples LICENSE dist/

demo: dist
	dist/samples/orders/demo.sh

samples: dist
	scripts/samples.sh dist

conformance: dist
	conformance/run.sh dist $(CLIENTS)

test: $(NATIVE)
	cargo test --workspace --locked

# Each round has its own seed, and checks everything at its end.
faults: dist
	for seed in $$(seq $(or $(ROUNDS),10)); do \
	    WEIR_TEST_SEED=$$seed WEIR_TEST_KILLS=100 WEIR_TEST_CUTS=50 WEIR_TEST_DAMAGES=200 WEIR_TEST_PROGRAM='$(CURDIR)/dist/bin/weir' \
	    cargo test --locked --package weir --test end-to-end -- --nocapture under_mixed_load damage_to_any_file || exit; \
	done

soak: $(NATIVE)
	cargo run --locked --profile soak --package weir-simulator -- --seconds $(or $(SECONDS),60) $(if $(SEED),--seed $(SEED))

fuzz: $(NATIVE)
	scripts/fuzz.sh $(or $(SECONDS),60) $(TARGETS)

lint: $(NATIVE)
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- --deny warnings
	scripts/lint.sh

bench: dist
	$(CC) -O2 -pthread -o target/c-workloads bench/c/workloads.c -Idist/inc -Ldist/lib64 -Wl,-rpath,$(CURDIR)/dist/lib64 -lmqm_r
	PATH="$$(scripts/peers.sh):$$PATH" cargo run --release --locked --package weir-bench -- dist/bin/weir $(WORKLOADS)

clean:
	rm -rf target dist $(NATIVE)

# Always checked, since the cache that it points to is outside the checkout.
$(NATIVE): FORCE
	@scripts/native-deps.sh >$@.new && mv $@.new $@

FORCE:
