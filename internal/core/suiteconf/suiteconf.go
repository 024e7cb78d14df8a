// Package suiteconf interprets those settings of a suite that both the engine and its hosts must read.
package suiteconf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/yamlconf"
)

// MaxConcurrency is the most calls that may be in flight.
const MaxConcurrency = 4096

// MaxVariants is the most that one run may compare.
const MaxVariants = 100

// Each setting under read has one word that departs from its default.
const (
	GradeCutOff     = "grade"
	KeepThinking    = "keep"
	OutputAsWritten = "as_written"
	NoToolCalls     = "none"
	AnyLastWord     = "any"
)

// SplitModel takes a judge's model apart. The provider is empty if it is not a known one.
func SplitModel(model string) (provider, name string) {
	provider, name, _ = strings.Cut(model, ":/")
	if name == "" || name[0] == '/' || provider != "openai" && provider != "anthropic" {
		return "", ""
	}
	return provider, name
}

// SchemaDocument returns a check's schema as JSON, from its file if it names one.
func SchemaDocument(setting json.RawMessage, readFile func(path string) ([]byte, error)) (string, error) {
	source := strings.TrimSpace(string(setting))
	if !strings.HasPrefix(source, `"`) {
		return source, nil
	}
	path := jsonscan.Text(source)
	if jsonscan.First(path) == '{' {
		return path, nil
	}
	if readFile == nil {
		return "", errors.New("no file can be read here\nwrite the schema inline")
	}
	content, err := readFile(path)
	if err != nil {
		return "", err
	}
	if len(bytes.TrimSpace(content)) == 0 {
		return "", fmt.Errorf("%s is empty", path)
	}
	d := yamlconf.Decoder{File: path}
	if root := d.Parse(content); root != nil {
		content = d.AppendJSON(nil, root)
	}
	return string(content), d.Problems.Err()
}

// CaseSettings lists the settings of a scorer that each case may give, as {from: FIELD}: its numbers, and its schema.
func CaseSettings(scorer any) []string {
	return caseSettings(reflect.Indirect(reflect.ValueOf(scorer)).Type(), "")
}

func caseSettings(settings reflect.Type, prefix string) (paths []string) {
	for field := range settings.Fields() {
		key := field.Tag.Get("key")
		t := field.Type
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		switch {
		case key == "":
		case t.Kind() == reflect.Struct:
			paths = append(paths, caseSettings(t, prefix+key+".")...)
		case t.Kind() == reflect.Int, t.Kind() == reflect.Float64, key == "schema":
			paths = append(paths, prefix+key)
		}
	}
	return paths
}
