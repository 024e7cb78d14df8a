GO ?= go
LINTER_VERSION := v2.13.2
TOOLS := $(CURDIR)/.tools
LINTER := $(TOOLS)/golangci-lint-$(LINTER_VERSION)/golangci-lint
# The engine and every package of ours that it imports.
PURE = $(shell $(GO) list -deps ./engine | grep "^$$($(GO) list -m)/")

.PHONY: build test test-wasi test-all lint bench clean

build:
	CGO_ENABLED=0 $(GO) build -trimpath -o bin/assay ./cmd/assay

# Needs only Go. A test that needs more skips, and says what.
test:
	$(GO) test ./...
	$(MAKE) --no-print-directory test-wasi

test-wasi:
	$(GO) build -o $(TOOLS)/wasirun ./internal/wasirun
	GOOS=wasip1 GOARCH=wasm $(GO) test -exec $(TOOLS)/wasirun $(PURE)

# Also needs Python, a C compiler for the race detector, and the public data. A skip is a failure.
test-all:
	ASSAY_TEST_ALL=1 $(GO) test -race -timeout 30m ./...

lint: $(LINTER)
	$(GO) vet ./...
	GOOS=windows $(GO) vet ./...
	$(LINTER) run

$(LINTER):
	GOBIN=$(dir $@) $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

# Needs Linux, Python, nginx, the public data, and DuckDB or micromamba to fetch it.
bench: build
	command -v duckdb >/dev/null || test -x $(TOOLS)/duckdb/bin/duckdb || micromamba create -qy -p $(TOOLS)/duckdb -c conda-forge duckdb-cli
	PATH="$$PATH:/usr/sbin:$(TOOLS)/duckdb/bin" $(GO) run ./bench
	$(GO) test ./engine -run '^$$' -bench . -benchtime 3x

clean:
	rm -rf bin $(TOOLS)
