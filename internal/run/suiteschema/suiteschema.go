// Package suiteschema describes the suite file as a JSON Schema, for editors and
// for the playground's completion. It reads the same tags as the parser and the help.
package suiteschema

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/suiteconf"
	"github.com/assay/assay/scorers"
)

// A node is a schema, in draft 7, which editors know best.
type node struct {
	Draft       string   `json:"$schema,omitempty"`
	Ref         string   `json:"$ref,omitempty"`
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Type        any      `json:"type,omitempty"`
	Enum        []any    `json:"enum,omitempty"`
	Examples    []string `json:"examples,omitempty"`
	// Order lists Properties as they were declared, which a map forgets.
	Order      []string         `json:"x-order,omitempty"`
	Properties map[string]*node `json:"properties,omitempty"`
	Required   []string         `json:"required,omitempty"`
	Others     any              `json:"additionalProperties,omitempty"`
	Items      *node            `json:"items,omitempty"`
	AnyOf      []*node          `json:"anyOf,omitempty"`
}

// JSON returns the schema.
func JSON() []byte {
	root := describe(reflect.TypeFor[engine.Suite](), nil)
	// A case may have any field.
	ownChecks := &node{Type: "array", Items: &node{Ref: "#/properties/checks/items"}, Description: "checks for this case alone"}
	inline := root.Properties["cases"]
	inline.Type, inline.Items = "array", &node{Type: "object", Properties: map[string]*node{"checks": ownChecks}}
	root.Properties["gateway"].Properties["upstream"].allowUpstreams()
	root.Draft, root.Title = "http://json-schema.org/draft-07/schema#", "assay suite"
	content, _ := json.MarshalIndent(root, "", "  ") // a node always encodes
	return append(content, '\n')
}

// The parser reads any scalar as the text that it is written with.
var scalar = []string{"string", "number", "boolean"}

func describe(t reflect.Type, words []string) *node {
	switch t {
	case reflect.TypeFor[json.RawMessage]():
		return &node{}
	case reflect.TypeFor[scorers.Check]():
		return describeChecks()
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem(), words)
	case reflect.Struct:
		n := &node{Type: "object", Properties: map[string]*node{}, Others: false}
		n.addFields(t)
		return n
	case reflect.Map:
		return &node{Type: "object", Others: describe(t.Elem(), nil)}
	case reflect.Slice:
		if t.Elem().Kind() == reflect.String {
			return &node{Type: append([]string{"array"}, scalar...), Items: describe(t.Elem(), words)}
		}
		return &node{Type: "array", Items: describe(t.Elem(), nil)}
	case reflect.Bool:
		return &node{Type: "boolean"}
	case reflect.Int:
		return &node{Type: "integer"}
	case reflect.Float64:
		return &node{Type: "number"}
	}
	return &node{Type: scalar, Enum: enumOf(words...)}
}

// enumOf gives a word such as 1 as the number that an editor reads it as.
func enumOf(words ...string) (enum []any) {
	for _, word := range slices.Compact(words) {
		if number, err := strconv.Atoi(word); err == nil {
			enum = append(enum, number)
		} else {
			enum = append(enum, word)
		}
	}
	return enum
}

func (n *node) addFields(t reflect.Type) {
	for field := range t.Fields() {
		if key := field.Tag.Get("key"); key != "" {
			n.Order, n.Properties[key] = append(n.Order, key), describe(field.Type, strings.Fields(field.Tag.Get("words")))
			if field.Tag.Get("single") != "" {
				n.Properties[key].allowOneItem()
			}
			n.Properties[key].Description = field.Tag.Get("doc")
		}
	}
}

// allowOneItem lets a list of mappings be written as one. Keywords for objects mean nothing to a list.
func (n *node) allowOneItem() {
	n.Type = []string{"object", "array"}
	n.Properties, n.Others = n.Items.Properties, false
}

// allowUpstreams takes a URL, or path prefixes that each have a URL or its settings.
func (n *node) allowUpstreams() {
	one := describe(reflect.TypeFor[suiteconf.Upstream](), nil)
	one.Type, one.Required = []string{"string", "object"}, []string{"url"}
	n.Type, n.Others = one.Type, one
}

// allowFrom lets a number be written as {from: FIELD}. A schema may be any value already.
func (n *node) allowFrom(path string) {
	for key := range strings.SplitSeq(path, ".") {
		n = n.Properties[key]
	}
	if number, isTyped := n.Type.(string); isTyped {
		n.Type = []string{number, "object"}
		n.Properties = map[string]*node{"from": {Type: scalar, Description: "the field of each case that gives it"}}
		n.Required, n.Others = []string{"from"}, false
	}
}

func describeChecks() *node {
	checks := &node{}
	for _, entry := range scorers.Catalogue() {
		n := describe(reflect.TypeOf(entry.Scorer), nil)
		n.Title, n.Description, n.Examples, n.Required = entry.Type, "Passes when "+entry.PassesWhen+".", []string{entry.Example}, []string{"type"}
		n.Properties["type"] = &node{Enum: enumOf(entry.Type, entry.DefaultName), Description: n.Description}
		for _, setting := range suiteconf.CaseSettings(entry.Scorer) {
			n.allowFrom(setting)
		}
		n.addFields(reflect.TypeFor[scorers.Check]())
		checks.AnyOf = append(checks.AnyOf, n)
	}
	return checks
}
