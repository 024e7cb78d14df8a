//go:build unix

package main

import (
	"debug/elf"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"github.com/assay/assay/internal/testing/testenv"
	"github.com/assay/assay/scorers"
)

const modulePath = "github.com/assay/assay"

func TestTheArchives(t *testing.T) {
	archive, dir := testenv.Built(t, "dist/assay_*_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz"), t.TempDir()
	if checked := testenv.Run(t, filepath.Dir(archive), "sha256sum", "--check", "checksums.txt"); strings.Count(checked, ": OK") != 14 {
		t.Error(checked)
	}
	testenv.Run(t, dir, "tar", "-xzf", archive)
	if binary, err := elf.Open(filepath.Join(dir, "assay")); err == nil && binary.Section(".interp") != nil {
		t.Error("the binary is not static")
	}
	holds(t, testenv.Run(t, dir, "./assay", "run", "examples/starter/suite.yaml"), "passed: 3 of 3")
	for _, page := range manualPages(t) {
		if _, err := os.Stat(filepath.Join(dir, page)); err != nil {
			t.Error(err)
		}
	}
	holds(t, testenv.Run(t, dir, "./assay", "playground", "--export", "site"), "Any static host")
	holds(t, filepath.Base(archive), strings.Fields(testenv.Run(t, dir, "./assay", "--version"))[1])
	holds(t, testenv.Run(t, dir, "bash", "-c", "source completions/assay.bash && complete -p assay && ./assay __complete checks ''"), "__start_assay", "not_contains")
}

func TestInstallingFromAGitURL(t *testing.T) {
	// It builds everything afresh, so it waits for the long tests.
	testenv.Built(t, "dist/checksums.txt")
	repository, dir := copyOfCheckout(t), t.TempDir()
	for _, command := range []string{"init -q", "add -A", "-c user.name=test -c user.email=test@example.com commit -qm test", "tag v0.1.0"} {
		testenv.Run(t, repository, "git", strings.Fields(command)...)
	}
	testenv.Run(t, testenv.Root(t), "go", "mod", "download")
	downloaded := filepath.Join(strings.TrimSpace(testenv.Run(t, "", "go", "env", "GOMODCACHE")), "cache", "download")
	for name, value := range map[string]string{
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0": "https://" + modulePath, "GIT_ALLOW_PROTOCOL": "file",
		"GOPRIVATE": modulePath, "GOPROXY": "file://" + downloaded, "GOSUMDB": "off", "GOMODCACHE": filepath.Join(dir, "modules"),
		"GOFLAGS": "-modcacherw -trimpath -mod=mod", "CGO_ENABLED": "0", "GOBIN": dir,
	} {
		t.Setenv(name, value)
	}
	user := filepath.Join(dir, "user")
	if err := os.Mkdir(user, 0o700); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, user, "go", "install", modulePath+"/cmd/assay@v0.1.0")
	testenv.Run(t, user, "../assay", "init")
	holds(t, testenv.Run(t, user, "../assay", "run", "suite.yaml"), "passed: 3 of 3")
	holds(t, testenv.Run(t, user, "../assay", "playground", "suite.yaml", "--export", "site"), "cannot grade again")

	writeFile(t, user, "go.mod", "module example.test/user\ngo 1.26.0\nrequire "+modulePath+" v0.1.0\n")
	writeFile(t, user, "user_test.go", `package user
import ("testing"; "`+modulePath+`/engine"; "`+modulePath+`/engine/evaltest")
func TestSuite(t *testing.T) {
	e := evaltest.Run(t, evaltest.Eval{Suite: "suite.yaml"})
	if e.AssertAll(); e.Summary.State != engine.StatePassed { t.Fail() }
}`)
	holds(t, testenv.Run(t, user, "go", "test"), "PASS")
}

func TestTheSuiteSchemaFitsEverySuite(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("urn:suite", decode[any](t, assay(t, "", "schema").stdout)); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("urn:suite")
	validate := func(suite string) error {
		var value any
		if err := yaml.Unmarshal([]byte(suite), &value); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
	suites := suitesInTheManual(t)
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(t), "examples", "*", "*.yaml"))
	for _, path := range paths {
		suites = append(suites, readFile(t, path))
	}
	for _, entry := range scorers.Catalogue() {
		suites = append(suites, "checks: ["+entry.Example+"]")
	}
	for _, suite := range suites {
		if err := validate(suite); err != nil {
			t.Errorf("%v\n%s", err, suite)
		}
	}
	for _, suite := range []string{"check: []", "checks: [{type: contain}]", "checks: [{type: contains, pattern: a}]", "checks: [{type: is_json, action: warn}]"} {
		if validate(suite) == nil {
			t.Errorf("the schema accepts %s", suite)
		}
	}
}
