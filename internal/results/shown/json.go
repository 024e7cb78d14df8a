package shown

import (
	"strconv"

	"github.com/assay/assay/internal/core/jsonscan"
)

// AppendJSON appends what encoding/json would write, several times as fast: a report holds thousands of cases.
func (c *Case) AppendJSON(dst []byte) []byte {
	w := writer{dst}
	w.text(`{"key":`, c.Key)
	w.text(`,"id":`, c.ID)
	w.anyText(`,"group":`, c.Group)
	w.anyText(`,"variant":`, c.Variant)
	w.anyText(`,"where":`, c.Where)
	w.anyText(`,"note":`, c.Note)
	w.raw(",")
	w.attemptMembers(&c.Attempt)
	w.anyList(`,"attempts":`, len(c.Attempts), func(i int) {
		w.raw("{")
		w.attemptMembers(&c.Attempts[i])
		w.raw("}")
	})
	w.anyList(`,"fields":`, len(c.Fields), func(i int) {
		w.text(`{"name":`, c.Fields[i].Name)
		w.text(`,"text":`, c.Fields[i].Text)
		w.raw("}")
	})
	w.raw("}")
	return w.bytes
}

func (w *writer) attemptMembers(a *Attempt) {
	w.text(`"status":`, string(a.Status))
	w.anyText(`,"name":`, a.Name)
	w.flag(`,"relaxed":true`, a.Relaxed)
	w.flag(`,"cut_off":true`, a.CutOff)
	w.anyText(`,"error":`, a.Error)
	w.anyList(`,"input":`, len(a.Input), func(i int) { w.message(&a.Input[i]) })
	if a.Reply != nil {
		w.reply(a.Reply)
	}
	w.list(`,"verdicts":`, len(a.Verdicts), func(i int) { w.verdict(&a.Verdicts[i]) })
}

func (w *writer) message(m *Message) {
	w.text(`{"role":`, m.Role)
	w.list(`,"parts":`, len(m.Parts), func(i int) {
		part := &m.Parts[i]
		w.text(`{"id":`, part.ID)
		w.text(`,"kind":`, string(part.Kind))
		w.anyText(`,"name":`, part.Name)
		w.text(`,"text":`, part.Text)
		w.raw("}")
	})
	w.raw("}")
}

func (w *writer) reply(r *Reply) {
	w.list(`,"reply":{"messages":`, len(r.Messages), func(i int) { w.message(&r.Messages[i]) })
	w.text(`,"answer":`, r.Answer)
	w.anyTexts(`,"contexts":`, r.Contexts)
	w.anyText(`,"finish_reason":`, r.FinishReason)
	if r.Usage != nil {
		w.raw(`,"usage":` + jsonscan.Encode(r.Usage))
	}
	w.anyNumber(`,"latency_ms":`, r.LatencyMS)
	w.anyNumber(`,"cost":`, r.Cost)
	w.raw("}")
}

func (w *writer) verdict(v *Verdict) {
	w.text(`{"check":`, v.Check)
	w.text(`,"status":`, string(v.Status))
	w.anyText(`,"reason":`, v.Reason)
	w.anyNumber(`,"score":`, v.Score)
	w.anyText(`,"label":`, v.Label)
	w.anyList(`,"findings":`, len(v.Findings), func(i int) {
		w.text(`{"criterion":`, v.Findings[i].Criterion)
		w.text(`,"verdict":`, v.Findings[i].Verdict)
		w.text(`,"explanation":`, v.Findings[i].Explanation)
		w.raw("}")
	})
	w.anyTexts(`,"expected":`, v.Expected)
	w.anyTexts(`,"forbidden":`, v.Forbidden)
	w.flag(`,"withheld":true`, v.Withheld)
	w.anyList(`,"marks":`, len(v.Marks), func(i int) {
		w.text(`{"part":`, v.Marks[i].Part)
		w.flag(`,"in_name":true`, v.Marks[i].InName)
		w.count(`,"start":`, v.Marks[i].Start)
		w.count(`,"end":`, v.Marks[i].End)
		w.raw("}")
	})
	if v.Attempt != 0 {
		w.count(`,"attempt":`, v.Attempt)
	}
	w.raw("}")
}

// A writer appends values, each after the JSON that goes before it. The methods named any… write nothing for an empty value.
type writer struct{ bytes []byte }

func (w *writer) raw(json string) { w.bytes = append(w.bytes, json...) }

func (w *writer) flag(json string, isSet bool) {
	if isSet {
		w.raw(json)
	}
}

func (w *writer) text(before, text string) {
	w.bytes = jsonscan.AppendString(append(w.bytes, before...), text)
}

func (w *writer) anyText(before, text string) {
	if text != "" {
		w.text(before, text)
	}
}

func (w *writer) anyTexts(before string, texts []string) {
	w.anyList(before, len(texts), func(i int) { w.text("", texts[i]) })
}

func (w *writer) count(before string, n int) {
	w.bytes = strconv.AppendInt(append(w.bytes, before...), int64(n), 10)
}

func (w *writer) anyNumber(before string, number *float64) {
	if number != nil {
		w.bytes = strconv.AppendFloat(append(w.bytes, before...), *number, 'g', -1, 64)
	}
}

func (w *writer) list(before string, items int, item func(i int)) {
	w.raw(before)
	w.raw("[")
	for i := range items {
		if i > 0 {
			w.raw(",")
		}
		item(i)
	}
	w.raw("]")
}

func (w *writer) anyList(before string, items int, item func(i int)) {
	if items > 0 {
		w.list(before, items, item)
	}
}
