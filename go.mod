module github.com/assay/assay

go 1.26.0

require (
	github.com/dlclark/regexp2/v2 v2.13.3
	github.com/gofrs/flock v0.13.2
	github.com/klauspost/compress v1.21.0
	github.com/rivo/uniseg v0.4.7
	github.com/rogpeppe/go-internal v1.16.0
	github.com/santhosh-tekuri/jsonschema/v6 v6.0.3
	github.com/schollz/progressbar/v3 v3.19.1
	github.com/spf13/cobra v1.10.2
	github.com/spf13/pflag v1.1.0
	github.com/tetratelabs/wazero v1.12.0
	github.com/tidwall/gjson v1.22.1
	go.yaml.in/yaml/v4 v4.0.0
	golang.org/x/term v0.49.0
	golang.org/x/text v0.14.0
)

require (
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/mitchellh/colorstring v0.0.0-20190213212951-d06e56a500db // indirect
	github.com/tidwall/match v1.2.2 // indirect
	github.com/tidwall/pretty v1.3.2 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/tools v0.26.0 // indirect
)
