package web

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/internal/testing/testenv"
)

// Every address in it is relative, and so on the test's own server.
const hostile = "\u202eevil\u200b </script><!--<script>window.ran=1</script><img src=/img onerror=window.ran=1>\n\n" +
	"<svg onload=window.ran=1><iframe src=/frame></iframe><link rel=stylesheet href=/css><style>@import '/css';</style>\n\n" +
	"![picture](/picture) [link](javascript:window.ran=1) <javascript:window.ran=1> [ref][1]\n\n[1]: /ref\n\n" +
	"```\"><img src=/fence>\n\u2067code\n```\n\n| <img src=/cell> |\n|-|\n| \U000e0041\x00 |"

// fill puts the hostile text in every string under a value, so a new field is tested as soon as it exists.
func fill(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(hostile)
	case reflect.Int:
		value.SetInt(1)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem())
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0))
	case reflect.Struct:
		for _, field := range value.Fields() {
			fill(field)
		}
	default:
	}
}

func hostileOverview(t *testing.T) string {
	t.Helper()
	quoted := jsonscan.Encode(hostile)
	var pairs []string
	for _, name := range []string{"support.yaml", "80 of 100 cases passed, 3 errors", "topic", "the judge answered HTTP 429", "intent", "bleu.mean", "billing", "small", "constructor"} {
		pairs = append(pairs, `"`+name+`"`, strings.TrimSuffix(quoted, `"`)+name+`"`)
	}
	return strings.NewReplacer(pairs...).Replace(testenv.Read(t, "testdata", "overview.json"))
}

func TestHostileTextStaysText(t *testing.T) {
	h := newHarness(t)
	var c shown.Case
	fill(reflect.ValueOf(&c).Elem())
	c.Status = shown.Fail
	for _, attempt := range []*shown.Attempt{&c.Attempt, &c.Attempts[0]} {
		attempt.Status = shown.Fail
		attempt.Verdicts[0].Status = shown.Fail
		attempt.Verdicts[0].Expected = []string{hostile + " and more"}
		attempt.Verdicts[0].Marks[0].End = 60
		attempt.Input[0].Parts[0].Kind = shown.TextPart
		parts := &attempt.Reply.Messages[0].Parts
		(*parts)[0].Kind = shown.TextPart
		for _, kind := range []shown.Kind{shown.RefusalPart, shown.ReasoningPart, shown.CallPart, shown.ResultPart, shown.FieldPart, shown.OtherPart} {
			*parts = append(*parts, shown.Part{ID: string(kind), Kind: kind, Name: hostile, Text: hostile})
		}
	}
	isHarmless := func(selector string) {
		t.Helper()
		h.Await(selector, "‹U+202E›evil‹U+200B› </script>")
		h.want(`document.querySelectorAll("main :is(img, iframe, script, link, style, [onload], [onerror], [src], [href]:not([href='#']))").length`, "0")
		h.want(`/[\u202e\u2067\u200b\u{e0041}\0]/u.test(document.querySelector("main").textContent)`, "false")
		h.want("window.ran", "undefined")
		h.want("document.documentElement.scrollWidth <= innerWidth", "true")
	}
	h.show("case=0", hostileOverview(t), 1, c)
	isHarmless(".conversation")
	h.Await(".difference", "and more")
	h.Screenshots("hostile")
	h.Click("button[value=markdown]")
	isHarmless(".answer .markdown")
	h.Await(".answer .markdown", "link (javascript:window.ran=1)")
	h.Click(".answer .link")
	h.Eval("location.hash = 'overview=1'")
	isHarmless(".overview")

	others := slices.DeleteFunc(h.Requests(), func(url string) bool { return url == h.url || strings.HasPrefix(url, "data:") })
	if len(others) > 0 {
		t.Errorf("the page asked for %q", others)
	}
	// The policy is a second defence, for a mistake in a component.
	h.want(`(() => { try { document.body.innerHTML = "<b>" } catch (error) { return error.name } })()`, "TypeError")
	h.want(`await fetch("/").then(() => "fetched", () => "refused")`, "refused")
}
