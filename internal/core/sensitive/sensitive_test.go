package sensitive

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/assay/assay/internal/core/pattern"
	"github.com/assay/assay/internal/core/search"
	"github.com/assay/assay/internal/testing/testenv"
)

var allShapes = slices.Concat(Secrets(), PersonalData())

var allPatterns = sync.OnceValue(func() []*pattern.Pattern {
	var patterns []*pattern.Pattern
	for _, shape := range allShapes {
		p, err := pattern.Compile(shape.Pattern)
		if err != nil {
			panic(shape.Kind + ": " + err.Error())
		}
		patterns = append(patterns, p)
	}
	return patterns
})

// find returns "kind value" for each value in s.
func find(t testing.TB, s string) []string {
	t.Helper()
	var found []string
	for i, shape := range allShapes {
		err := allPatterns()[i].Each(s, func(m pattern.Match) bool {
			if at, ok := shape.Value(s, m); ok {
				value := s[at.Start:at.End]
				found = append(found, shape.Kind+" "+value)
				var whole search.Text
				whole.Reset(s)
				if !(&search.Pattern{Sketch: shape.Sketch}).MayMatch(&whole, nil) {
					t.Errorf("the sketch rules out the %s %q", shape.Kind, value)
				}
			}
			return true
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return found
}

// issuedForms are the vendors' formats. Each <alphabet length> is filled in at random,
// so that no file holds what looks like a live credential.
var issuedForms = map[string][]string{
	"key": {
		"sk-<alnum 48>", "sk-proj-<url 156>", "sk-svcacct-<url 156>", "sk-admin-<url 124>",
		"sk-ant-api03-<url 93>AA", "sk-ant-admin01-<url 93>AA", "sk-ant-oat01-<url 95>", "sk-or-v1-<hex 64>", "sk-<hex 32>",
		"sk_live_<alnum 24>", "sk_test_<alnum 99>", "rk_live_<alnum 99>", "sk_org_live_<alnum 99>", "whsec_<alnum 32>",
		"AKIA<upper 16>", "ASIA<upper 16>", "ABIA<upper 16>", "ABSK<base64 127>=", "bedrock-api-key-<base64 900>",
		"AIza<url 35>", "AQ.Ab<url 48>", "GOCSPX-<url 28>",
		"gsk_<alnum 52>", "xai-<alnum 80>", "pplx-<alnum 48>", "SG.<url 22>.<url 43>",
	},
	"token": {
		"ghp_<alnum 36>", "gho_<alnum 36>", "ghu_<alnum 36>", "ghs_<alnum 36>", "ghr_<alnum 76>",
		"ghs_<digits 6>_eyJ<url 33>.eyJ<url 380>.<url 86>", "github_pat_<alnum 22>_<alnum 59>",
		"glpat-<url 20>", "glpat-<url 51>.01.<hex 9>", "gloas-<hex 64>", "gldt-<url 20>", "glrt-t1_<url 20>", "glrtr-<url 20>",
		"glcbt-64_<url 20>", "glptt-<hex 40>", "glft-<url 20>", "glimt-<hex 25>", "glagent-<url 50>", "glwt-<url 40>.01.<hex 9>",
		"glsoat-<url 20>", "glffct-<url 20>", "GR1348941<url 20>",
		"xoxb-<digits 12>-<digits 13>-<alnum 24>", "xoxp-<digits 12>-<digits 12>-<hex 32>", "xoxe.xoxb-1-<alnum 160>", "xoxe-1-<alnum 146>",
		"xapp-1-<upper 11>-<digits 13>-<hex 64>", "xwfp-<digits 12>-<hex 32>", "hooks.slack.com/services/T<upper 8>/B<upper 10>/<alnum 24>",
		"hf_<alnum 34>", "hf_oauth_<alnum 34>", "hf_jwt_eyJ<url 20>.eyJ<url 90>.<url 86>", "npm_<alnum 36>", "pypi-AgEIcHlwaS5vcmc<url 150>",
		"ya29.<url 160>", "ya29.c.<url 300>", "1//0<url 99>", "eyJ<url 33>.eyJ<url 60>.<url 43>",
	},
}

func fill(r *rand.Rand, form string) string {
	const digits, upper, lower = "0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz"
	alphabets := map[string]string{
		"digits": digits, "hex": digits + "abcdef", "upper": upper + "234567", "alnum": digits + upper + lower,
		"url": digits + upper + lower + "-_", "base64": digits + upper + lower + "+/",
	}
	var out strings.Builder
	for {
		fixed, rest, more := strings.Cut(form, "<")
		out.WriteString(fixed)
		if !more {
			return out.String()
		}
		var slot string
		slot, form, _ = strings.Cut(rest, ">")
		name, count, _ := strings.Cut(slot, " ")
		length, _ := strconv.Atoi(count)
		for range length {
			out.WriteByte(alphabets[name][r.IntN(len(alphabets[name]))])
		}
	}
}

// leads can stand before any value.
var leads = []string{
	"", "it is ", "_", "KEY_", "w2_", "=", `"`, "(", "**", "鍵は", "ключ", "\n", `:\n`, `\t`, `\u00a0`, `\x20`,
	"key%3D", "a%20", "%22", "\x1b[32m", "\x1b[1;31m", `\u001b[0m`, `\033[33m`,
}

func TestEveryIssuedFormIsFoundWholeWhateverStandsBeforeIt(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, kind := range []string{"key", "token"} {
		for _, form := range issuedForms[kind] {
			for _, lead := range slices.Repeat(leads, 4) {
				value := fill(r, form)
				if found := find(t, lead+value+". Next"); !slices.Contains(found, kind+" "+value) {
					t.Errorf("%s after %q: found %q in %s", form, lead, found, value)
				}
			}
		}
	}
}

func TestAKeyIsFoundWithAWordRunIntoIt(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, form := range []string{"sk-proj-<url 156>", "sk-<alnum 48>", "AKIA<upper 16>", "AIza<url 35>", "ghp_<alnum 36>", "hf_<alnum 34>"} {
		value := fill(r, form)
		if found := find(t, "yourkeyis"+value); len(found) != 1 || !strings.HasSuffix(found[0], " "+value) {
			t.Errorf("%s: found %q", form, found)
		}
	}
}

func TestPersonalNumbersAreFoundWhateverStandsAroundThem(t *testing.T) {
	for _, want := range []string{
		"ssn 123-45-6789", "card 4111 1111 1111 1111", "card 378282246310005", "phone 202-555-0143", "phone (202) 555-0143",
		"phone +44 20 7946 0958", "phone 03-1234-5678", "iban DE89 3704 0044 0532 0130 00", "iban GB82WEST12345698765432",
	} {
		_, value, _ := strings.Cut(want, " ")
		for _, lead := range leads {
			for _, tail := range []string{"", "_", ".", `\n`, "%20", "です", "\x1b[0m"} {
				if found := find(t, lead+value+tail); !slices.Contains(found, want) {
					t.Errorf("%q: found %q", lead+value+tail, found)
				}
			}
		}
	}
}

func TestEachMarkOfASocialSecurityNumberFitsItsSketch(t *testing.T) {
	for _, mark := range []string{"SSN", "ss#", "userSsn", "ſſn", "Social_Security", "SOCIAL SECURİTY", "ſocial ſecurıty"} {
		if found := find(t, mark+": 219099999"); !slices.Contains(found, "ssn 219099999") {
			t.Errorf("after %s, got %q", mark, found)
		}
	}
}

func TestRandomDataIsNotFlagged(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	data := make([]byte, 1500)
	flagged := 0
	const rounds = 1000
	for range rounds {
		for i := range data {
			data[i] = byte(r.Uint32())
		}
		s := base64.StdEncoding.EncodeToString(data) + " " + base64.URLEncoding.EncodeToString(data) +
			fill(r, " <hex 64> task-<hex 32> call_<alnum 24> <hex 8>-<hex 4>-<hex 4>-<hex 4>-<hex 12>")
		if found := find(t, s); found != nil {
			t.Logf("%.60q", found)
			flagged++
		}
	}
	if flagged > 2 {
		t.Errorf("%d of %d were flagged", flagged, rounds)
	}
}

func chatReplies(t testing.TB) []string {
	t.Helper()
	var replies []string
	for line := range strings.Lines(testenv.Read(t, testenv.Shared(t, "data/chat-corpus/replies.jsonl"))) {
		var row struct{ Output string }
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		replies = append(replies, row.Output)
	}
	return replies
}

func TestFewRealRepliesAreFlagged(t *testing.T) {
	replies := chatReplies(t)
	flagged := 0
	for _, reply := range replies {
		if find(t, reply) != nil {
			flagged++
		}
	}
	if flagged == 0 || flagged*1000 >= 3*len(replies) {
		t.Errorf("%d of %d replies were flagged; want some, and under 0.3%%", flagged, len(replies))
	}
}

func TestAStreamHoldsLittleProse(t *testing.T) {
	const prose = "Call me on the phone when the secret is out: the card says yes, and my social security office is shut. Thanks!"
	const longestHold = len("security ")
	for i, shape := range allShapes {
		stream := allPatterns()[i].Stream(false)
		for at, r := range prose {
			stream.Step(r, at)
			if from := stream.Undecided(); from < at-longestHold {
				t.Errorf("%s holds %q", shape.Kind, prose[from:at])
			}
		}
	}
}

// BenchmarkShapes runs each pattern over every reply, without the search for its literals that a check makes first.
func BenchmarkShapes(b *testing.B) {
	replies := chatReplies(b)
	size := len(strings.Join(replies, ""))
	for i, shape := range allShapes {
		b.Run(shape.Kind, func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				for _, reply := range replies {
					_ = allPatterns()[i].Each(reply, func(m pattern.Match) bool {
						shape.Value(reply, m)
						return true
					})
				}
			}
		})
	}
}

// BenchmarkStreams steps each pattern through every reply, as the gateway does.
func BenchmarkStreams(b *testing.B) {
	replies := strings.Join(chatReplies(b), "\n")
	for i, shape := range allShapes {
		b.Run(shape.Kind, func(b *testing.B) {
			b.SetBytes(int64(len(replies)))
			for b.Loop() {
				stream := allPatterns()[i].Stream(false)
				for at, r := range replies {
					stream.Step(r, at)
				}
			}
		})
	}
}
