package cases

import (
	"strings"

	"github.com/assay/assay/internal/core/fieldmap"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/scorers"
)

func (d *Decoder) readGroup(c *scorers.Case) error {
	v, err := d.field(&d.mapping.group)
	if v.text == "" {
		return err
	}
	c.Group = d.keepName(v.text)
	return err
}

// keepName returns a copy of a name that many rows share, since a result keeps it after the row has gone.
func (d *Decoder) keepName(name string) string {
	kept := d.groups[name]
	if kept == "" {
		kept = strings.Clone(name)
		if len(d.groups) < 4096 && len(name) < 256 {
			d.groups[kept] = kept
		}
	}
	return kept
}

// AppendInput appends the last row's input in a form that is the same however its file spelt it.
func (d *Decoder) AppendInput(dst []byte) []byte {
	start := len(dst)
	if !d.isSplit {
		return dst
	}
	for i := range d.mapping.identity {
		v, _ := d.field(&d.mapping.identity[i])
		dst = appendPlainly(dst, v)
	}
	for _, v := range d.flattenedInputs() {
		dst = appendPlainly(dst, v)
	}
	if len(dst) == start {
		dst = appendPlainly(dst, d.input)
	}
	if !d.mapping.needs.NoReply {
		return dst
	}
	turns := TurnsOf(&d.current)
	if jsonscan.Valid(turns) {
		dst = appendPlainly(dst, value{text: turns, kind: isJSON})
	}
	if d.mapping.needs.PlaysUser || turns != "" {
		dst = appendPlainly(dst, value{text: GoalOf(&d.current), kind: isString})
	}
	return dst
}

// TurnsOf returns a case's turns as a JSON list, or "" if it has no such list. The name may also be that of a count.
func TurnsOf(c *scorers.Case) string {
	if list := expectationText(c, fieldmap.Turns); jsonscan.First(list) == '[' {
		return list
	}
	return ""
}

// GoalOf returns what the user wants in a case's conversation, or "".
func GoalOf(c *scorers.Case) string { return strings.TrimSpace(expectationText(c, fieldmap.Goal)) }

func expectationText(c *scorers.Case, key string) string {
	if c.Expectations[key] == nil {
		return ""
	}
	return jsonscan.Text(jsonscan.Encode(c.Expectations[key]))
}

func appendPlainly(dst []byte, v value) []byte {
	switch {
	case v.text == "":
		return dst
	case v.kind != isJSON && !isConversationCell(v.text):
		return append(append(dst, v.text...), 0)
	}
	for token := range jsonscan.Tokens(v.text) {
		dst = append(append(dst, jsonscan.Text(v.text[token.Start:token.End])...), 0)
	}
	return dst
}
