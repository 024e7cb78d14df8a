package shown

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/testing/testenv"
)

// A shape has each member of an object, and whether it may be left out.
type shape map[string]member

type member struct {
	kind     string
	optional bool
}

var (
	interfaceLines = regexp.MustCompile(`(?ms)^export interface (\w+)(?: extends (\w+))? \{\n(.*?)^\}`)
	memberLine     = regexp.MustCompile(`(?m)^  (\w+)(\??): (.+);$`)
	wordsLine      = regexp.MustCompile(`(?m)^export type (\w+) = "`)
)

func declaredShapes(t *testing.T) map[string]shape {
	source, err := os.ReadFile(filepath.Join(testenv.Root(t), "web", "src", "model.ts"))
	if err != nil {
		t.Fatal(err)
	}
	replacements := []string{" | null", "", "[number, number]", "number[]"}
	for _, words := range wordsLine.FindAllStringSubmatch(string(source), -1) {
		replacements = append(replacements, ": "+words[1]+";", ": string;")
	}
	plain := strings.NewReplacer(replacements...).Replace(string(source))
	shapes := map[string]shape{}
	for _, found := range interfaceLines.FindAllStringSubmatch(plain, -1) {
		members := shape{}
		maps.Copy(members, shapes[found[2]])
		for _, line := range memberLine.FindAllStringSubmatch(found[3], -1) {
			members[line[1]] = member{kind: line[3], optional: line[2] == "?"}
		}
		shapes[found[1]] = members
	}
	return shapes
}

// goShapes describes Go's types in TypeScript's words.
type goShapes map[string]shape

func (shapes goShapes) kindOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Pointer:
		return shapes.kindOf(t.Elem())
	case reflect.Slice, reflect.Array:
		if t.Name() == "CheckCounts" {
			return "Record<string, Counts>"
		}
		return shapes.kindOf(t.Elem()) + "[]"
	case reflect.Map:
		return "Record<string, " + shapes.kindOf(t.Elem()) + ">"
	case reflect.Struct:
		if shapes[t.Name()] == nil {
			shapes[t.Name()] = shape{}
			shapes.addMembers(shapes[t.Name()], t)
		}
		return t.Name()
	default:
		return "number"
	}
}

func (shapes goShapes) addMembers(to shape, t reflect.Type) {
	for _, field := range reflect.VisibleFields(t) {
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !field.Anonymous {
			to[name] = member{kind: shapes.kindOf(field.Type), optional: option != ""}
		}
	}
}

func TestTheShapesAreThoseOfThePages(t *testing.T) {
	declared := declaredShapes(t)
	written := goShapes{}
	for _, root := range []any{Case{}, Page{}, Overview{}} {
		written.kindOf(reflect.TypeOf(root))
	}
	// A run has these only if it has an expense, and a variant always.
	mayBeAbsent := []string{"usage", "cost", "latency_ms"}
	for name, members := range written {
		for key, got := range members {
			if (name == "Summary" || name == "Variant") && slices.Contains(mayBeAbsent, key) {
				got.optional = true
			}
			if want := declared[name][key]; got != want {
				t.Errorf("%s.%s is %+v in Go, and %+v in model.ts", name, key, got, want)
			}
		}
		for key := range declared[name] {
			if _, inGo := members[key]; !inGo {
				t.Errorf("%s.%s is only in model.ts", name, key)
			}
		}
	}
	if len(written) < 20 {
		t.Errorf("only %d types were compared", len(written))
	}
}

// fill sets every member, so that none can be left out unnoticed.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("a \"text\"\n</script>")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int:
		v.SetInt(7)
	case reflect.Float64:
		v.SetFloat(1e-7)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0))
		fill(v.Index(1))
	default:
		for _, field := range v.Fields() {
			fill(field)
		}
	}
}

func TestAppendJSONAgreesWithEncodingJSON(t *testing.T) {
	var full Case
	fill(reflect.ValueOf(&full).Elem())
	for _, c := range []Case{full, {Attempt: Attempt{Verdicts: []Verdict{}}}} {
		var got, want any
		slow, _ := json.Marshal(c)
		if json.Unmarshal(c.AppendJSON(nil), &got) != nil || json.Unmarshal(slow, &want) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got  %.3000s\nwant %.3000s", c.AppendJSON(nil), slow)
		}
	}
}
