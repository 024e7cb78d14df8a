package yamlconf

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/assay/assay/internal/core/problem"
	"github.com/assay/assay/internal/core/text"
)

// A Decoder fills structs whose fields carry a `key` tag. A list of text may be
// written as one value, which may hold commas if the field also has a `prose` tag. With a
// `single` tag, a list of mappings may be written as one too.
type Decoder struct {
	File     string
	Problems problem.List
	// Custom decodes the types whose keys depend on one of their values.
	Custom map[reflect.Type]func(n *Node, path string, into any)

	nodes  map[string]*Node
	broken []string // the paths of values that could not be decoded
}

// Report records a mistake at n.
func (d *Decoder) Report(n *Node, code, message, hint string) {
	d.Problems = append(d.Problems, problem.Problem{File: d.File, Line: n.Line, Column: n.Column, Code: code, Message: message, Hint: hint})
}

// Reject records that the value at path is unusable, which silences later complaints about it.
func (d *Decoder) Reject(n *Node, path, code, message, hint string) {
	d.Report(n, code, message, hint)
	d.Problems[len(d.Problems)-1].Path = path
	d.broken = append(d.broken, path)
}

// Finish adds problems that were found in the decoded values, and returns them
// all in source order.
func (d *Decoder) Finish(later problem.List) problem.List {
	silenced := map[string]bool{}
	for _, path := range d.broken {
		silenced[path] = true
		silenced[parent(path)] = true
	}
	for _, p := range later {
		if silenced[p.Path] {
			continue
		}
		// A setting that is missing has no place of its own, so it gets that of what should hold it.
		path := p.Path
		for d.nodes[path] == nil && path != "" {
			path = parent(path)
		}
		p.File = d.File
		if d.nodes[path] != nil {
			p.Line, p.Column = d.nodes[path].Line, d.nodes[path].Column
		}
		d.Problems = append(d.Problems, p)
	}
	slices.SortStableFunc(d.Problems, func(a, b problem.Problem) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return d.Problems
}

// parent drops a path's last step.
func parent(path string) string {
	dot := strings.LastIndexByte(path, '.')
	if dot < 0 {
		return ""
	}
	return path[:dot]
}

// Struct decodes one mapping into the given struct pointers, which share its keys.
func (d *Decoder) Struct(n *Node, path string, targets ...any) {
	if !d.ExpectMapping(n, path) {
		return
	}
	var keys []string
	fields, tags := map[string]reflect.Value{}, map[string]reflect.StructTag{}
	for _, target := range targets {
		for field, value := range reflect.ValueOf(target).Elem().Fields() {
			if key := field.Tag.Get("key"); key != "" {
				keys = append(keys, key)
				fields[key] = value
				tags[key] = field.Tag
			}
		}
	}
	for key, value := range pairs(n) {
		name := key.Value
		if !fields[name].IsValid() {
			d.Report(key, problem.UnknownKey, fmt.Sprintf("unknown key %q", name), suggestKey(name, keys, fields))
			// Read on as if it were spelt right, to find the mistakes behind this one.
			name = text.Closest(name, keys)
			if name == "" || Lookup(n, name) != nil {
				continue
			}
		}
		if tags[name].Get("prose") != "" && value.Kind == yaml.ScalarNode {
			value.Style = yaml.SingleQuotedStyle // its commas do not make a list
		}
		if tags[name].Get("single") != "" && value.Kind != yaml.SequenceNode {
			value = listOf(value)
		}
		d.value(value, problem.Join(path, name), fields[name])
	}
}

// suggestKey also recognises a key that was written one level too high.
func suggestKey(name string, keys []string, fields map[string]reflect.Value) string {
	var owners []string
	for _, key := range keys {
		inner := fields[key].Type()
		for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct && HasKey(reflect.New(inner).Interface(), name) {
			owners = append(owners, strconv.Quote(key))
		}
	}
	if owners == nil || text.Closest(name, keys) != "" {
		return problem.Suggest(name, keys)
	}
	return "it belongs under " + strings.Join(owners, " or ")
}

// ExpectMapping rejects a value unless it is a mapping.
func (d *Decoder) ExpectMapping(n *Node, path string) bool {
	return d.expect(n, path, yaml.MappingNode, "keys with values")
}

// ExpectList rejects a value unless it is a list.
func (d *Decoder) ExpectList(n *Node, path string) bool {
	return d.expect(n, path, yaml.SequenceNode, "a list")
}

// expect notes where the value at path lies, and rejects it unless it is of the given kind.
func (d *Decoder) expect(n *Node, path string, kind yaml.Kind, what string) bool {
	if d.nodes == nil {
		d.nodes = map[string]*Node{}
	}
	d.nodes[path] = n
	switch {
	case isNull(n):
		d.Reject(n, path, problem.Empty, label(path)+" has no value", "give it "+what+`, or remove it; the word null needs quotes`)
	case n.Kind == kind:
		return true
	case kind == yaml.ScalarNode:
		d.Reject(n, path, problem.WrongType, label(path)+" must be "+what, "if the brackets or the colon are meant as text, put it in single quotes")
	default:
		d.Reject(n, path, problem.WrongType, label(path)+" must be "+what, "")
	}
	return false
}

// label names the value at path in a message.
func label(path string) string {
	last := path[strings.LastIndexByte(path, '.')+1:]
	if index, err := strconv.Atoi(last); err == nil {
		return fmt.Sprintf("item %d of %s", index+1, label(parent(path)))
	}
	if path == "" {
		return "the file"
	}
	return strconv.Quote(last)
}

func (d *Decoder) value(n *Node, path string, into reflect.Value) {
	if custom := d.Custom[into.Type()]; custom != nil {
		if d.ExpectMapping(n, path) {
			custom(n, path, into.Addr().Interface())
		}
		return
	}
	switch kind := into.Kind(); {
	case into.Type() == reflect.TypeFor[json.RawMessage]():
		if d.expect(n, path, n.Kind, "a value") {
			into.SetBytes(d.AppendJSON(nil, n))
		}
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.value(n, path, into.Elem())
	case kind == reflect.Struct:
		d.Struct(n, path, into.Addr().Interface())
	case kind == reflect.Slice:
		d.list(n, path, into)
	case kind == reflect.Map:
		if d.ExpectMapping(n, path) {
			into.Set(reflect.MakeMap(into.Type()))
			for key, value := range pairs(n) {
				item := reflect.New(into.Type().Elem()).Elem()
				d.value(value, problem.Join(path, key.Value), item)
				into.SetMapIndex(reflect.ValueOf(key.Value), item)
			}
		}
	default:
		d.scalar(n, path, into)
	}
}

func (d *Decoder) list(n *Node, path string, into reflect.Value) {
	if n.Kind == yaml.ScalarNode && !isNull(n) && into.Type().Elem().Kind() == reflect.String {
		// "-a -b" is what YAML makes of a list whose dashes have no space after them.
		hasDashes := strings.HasPrefix(n.Value, "-") && strings.Contains(n.Value, " -")
		if isUnquoted(n) && (strings.Contains(n.Value, ",") || hasDashes) {
			d.Reject(n, path, problem.WrongType, label(path)+" could be one value or several", "write [a, b] for a list, or put one value in quotes")
			return
		}
		n = listOf(n)
	}
	if d.ExpectList(n, path) {
		into.Set(reflect.MakeSlice(into.Type(), len(n.Content), len(n.Content)))
		for i, item := range n.Content {
			d.value(item, problem.Join(path, i), into.Index(i))
		}
	}
}

func listOf(n *Node) *Node {
	return &Node{Kind: yaml.SequenceNode, Content: []*Node{n}, Line: n.Line, Column: n.Column}
}

// scalar reads text as it is written, so that 007, 1.0 and no stay what they are.
func (d *Decoder) scalar(n *Node, path string, into reflect.Value) {
	what := Describe(into.Type())
	if !d.expect(n, path, yaml.ScalarNode, what) {
		return
	}
	ok := true
	switch into.Kind() {
	case reflect.Bool:
		into.SetBool(strings.EqualFold(n.Value, "true"))
		ok = into.Bool() || strings.EqualFold(n.Value, "false")
	case reflect.Int:
		number, err := strconv.ParseInt(n.Value, 10, 32)
		into.SetInt(number)
		ok = err == nil
	case reflect.Float64:
		number, err := strconv.ParseFloat(n.Value, 64)
		into.SetFloat(number)
		ok = err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
	default:
		into.SetString(n.Value)
		if n.Value == "" {
			d.Reject(n, path, problem.Empty, label(path)+" is empty", "give it text, or remove it")
		}
	}
	if !ok {
		into.SetZero()
		d.Reject(n, path, problem.WrongType, label(path)+" must be "+what, "")
	}
}

// Describe says what a setting of the given type holds.
func Describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return Describe(t.Elem())
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.String:
		return "text"
	case reflect.Slice:
		if t.Elem().Kind() != reflect.Uint8 {
			return "a list"
		}
	}
	return "keys with values"
}
