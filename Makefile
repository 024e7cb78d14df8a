GO ?= go
LINTER_VERSION := v2.16.0
TOOLS := $(CURDIR)/.tools
LINTER := $(TOOLS)/golangci-lint-$(LINTER_VERSION)/golangci-lint
# mypy reads pytest's types.
PYTHON_PINS := $(shell grep -E '^(ruff|mypy|pytest)==' .ci/requirements.txt)
PYTHON_TOOLS := $(TOOLS)/python-$(firstword $(shell echo $(PYTHON_PINS) | cksum))
RUFF := $(PYTHON_TOOLS)/bin/ruff
# The engine and every package of ours that it imports.
PURE = $(shell $(GO) list -deps ./engine | grep "^$$($(GO) list -m)/")

ASSETS := wasm/playground/assets
NODE_TOOLS := node_modules/.package-lock.json
# Real clients for the gateway's tests.
CLIENTS := cmd/assay/testdata/clients/node_modules/.package-lock.json
VERSION ?= $(shell sed -n 's/.*"version": "\(.*\)".*/\1/p' wasm/js/package.json)

.PHONY: build web wasm playground npm python dist test test-wasi test-all fuzz lint bench clean

build: $(if $(shell command -v npm),web) playground
	CGO_ENABLED=0 $(GO) build -trimpath -o bin/assay ./cmd/assay

# The pages' bundles are in git, so that `go install` needs no Node. Commit them with their sources.
web: $(NODE_TOOLS)
	node web/build.js

wasm:
	mkdir -p dist
	$(GO) run ./wasm/build dist/assay.wasm

# Puts the module where the binary embeds it, so that the playground grades in the page.
playground: wasm
	cp dist/assay.wasm $(ASSETS)

npm: wasm $(NODE_TOOLS)
	rm -rf dist/npm dist/assay-*.tgz && mkdir dist/npm
	cp dist/assay.wasm wasm/js/assay.js wasm/js/package.json LICENSE dist/npm
	cp docs/wasm.md dist/npm/README.md
	npx tsc --ignoreConfig wasm/js/assay.js --allowJs --declaration --emitDeclarationOnly --strict --target es2024 --module preserve --types node --outDir dist/npm
	npm pack --silent ./dist/npm --pack-destination dist

python: playground
	rm -f dist/assay_scoring-*.whl
	python3 -m pip wheel -q --no-deps --wheel-dir dist .

dist: build playground npm
	scripts/dist $(VERSION)

$(NODE_TOOLS): package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund

$(CLIENTS): cmd/assay/testdata/clients/package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --prefix $(<D)

# Needs only Go. A test that needs more skips, and says what.
test:
	$(GO) test ./...
	$(MAKE) --no-print-directory test-wasi

test-wasi:
	$(GO) build -o $(TOOLS)/wasirun ./wasm/internal/wasirun
	GOOS=wasip1 GOARCH=wasm $(GO) test -exec $(TOOLS)/wasirun $(PURE)

# Also needs all that .ci/run installs, and the public data. A skip is a failure.
test-all: dist $(CLIENTS)
	ASSAY_TEST_ALL=1 $(GO) test -race -timeout 40m ./...

# Each target in turn. FUZZ chooses some by file or name, as in `make fuzz FUZZ=maths FUZZTIME=5m`.
FUZZ ?= .
FUZZTIME ?= 1m
fuzz:
	GO=$(GO) scripts/fuzz $(FUZZTIME) '$(FUZZ)' $(FUZZFLAGS)

lint: $(LINTER) $(RUFF) web
	@test -z "$$(git ls-files --modified --others web/bundle)" || { echo "web/bundle was not current: git add it"; exit 1; }
	$(RUFF) check
	$(RUFF) format --check
	$(GO) run ./cmd/assay schema | python3 python/write_checks.py
	PYTHONPATH=$(PYTHON_TOOLS) python3 -m mypy
	npx biome ci --error-on-warnings
	npx tsc
	GOOS=wasip1 GOARCH=wasm $(GO) vet ./wasm/module
	$(GO) vet ./...
	GOOS=windows $(GO) vet ./...
	$(GO) run ./internal/testing/plainif $$(git ls-files "*.go")
	$(LINTER) run
	$(GO) generate ./internal/core/vector
	@git diff --quiet internal/core/vector/kernels_amd64.* || { echo "the vector kernels were not current: git add them"; exit 1; }
	cd internal/core/vector/generate && $(LINTER) run

$(LINTER):
	GOBIN=$(dir $@) $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

$(RUFF):
	python3 -m pip install -q --target $(PYTHON_TOOLS) $(PYTHON_PINS)

# Needs Linux, nginx, all that .ci/run installs, the public data, and DuckDB or micromamba to fetch it.
bench: build npm
	command -v duckdb >/dev/null || test -x $(TOOLS)/duckdb/bin/duckdb || micromamba create -qy -p $(TOOLS)/duckdb -c conda-forge duckdb-cli
	PATH="$$PATH:/usr/sbin:$(TOOLS)/duckdb/bin" $(GO) run ./bench
	$(GO) test ./engine ./internal/run/transaction -run '^$$' -bench . -benchtime 3x
	ASSAY_TEST_ALL=1 $(GO) test ./cmd/assay -run '^$$' -bench Playground -benchtime 5x

clean:
	rm -rf bin dist node_modules $(dir $(CLIENTS)) $(TOOLS) $(ASSETS)/* python/assay/checks.py
