package cases

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/fieldmap"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/transcript"
)

// endingHolders are the objects in which servers and frameworks describe the call that made a reply.
// They are listed, since any other object may describe another call, such as a judge's.
var endingHolders = []string{"details", "metadata", "meta", "meta_info", "response_metadata", "generation_info"}

// endingKeys are the names of a finish reason there, as [text.Bare] spells them.
var endingKeys = []string{"finishreason", "stopreason", "donereason"}

// endingPlaces are where a row that has no finish reason of its own may still show one.
type endingPlaces struct {
	holders []place
	// flattened is for a column such as details.finish_reason, which pandas makes of a holder.
	flattened []place
}

func (m *Mapping) mapEndings() {
	if m.needs.NoReply || m.fields[fieldFinishReason].mapped != "" {
		return
	}
	var flattened []string
	for _, holder := range endingHolders {
		for _, key := range endingKeys {
			flattened = append(flattened, holder+"."+key)
		}
	}
	m.endings.holders = m.places(fieldmap.PlacesNamed(endingHolders...))
	m.endings.flattened = m.places([]fieldmap.Place{{Names: flattened}})
}

// nestedFinishReason returns a reason that shows the reply not to be whole, if the row has one beside it.
func (d *Decoder) nestedFinishReason() string {
	for _, p := range d.mapping.endings.flattened {
		if reason := finishReason(d.values[p.column]); endsEarly(reason) {
			return reason
		}
	}
	for _, p := range d.mapping.endings.holders {
		holder := d.values[p.column]
		// Most rows have no such key, and need no parsing.
		if !strings.Contains(holder.text, "eason") && !strings.Contains(holder.text, "EASON") {
			continue
		}
		object, isJSON := holder.json()
		if !isJSON || jsonscan.First(object) != '{' {
			continue
		}
		for key, raw := range jsonscan.Items(object) {
			if !slices.Contains(endingKeys, text.Bare(key)) {
				continue
			}
			if reason := finishReason(jsonValue(raw)); endsEarly(reason) {
				return reason
			}
		}
	}
	return ""
}

func endsEarly(reason string) bool {
	ending := transcript.EndingOf(reason)
	return ending == transcript.CutOff || ending == transcript.Broken
}

// finishReason also reads the reasons that some servers save as a list or an object, such as {"type": "length"}.
func finishReason(v value) string {
	if first := jsonscan.First(v.text); first != '[' && first != '{' || !jsonscan.Valid(v.text) {
		return v.text
	}
	reason := ""
	for _, raw := range jsonscan.Items(v.text) {
		switch word := jsonscan.Text(raw); transcript.EndingOf(word) {
		case transcript.CutOff, transcript.Broken:
			return word
		case transcript.Finished:
			reason = cmp.Or(reason, word)
		case transcript.UnknownEnding:
		}
	}
	return reason
}
