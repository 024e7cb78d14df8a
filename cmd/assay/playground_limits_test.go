package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func asksAHundredJudgesAClick(t *testing.T, u playgroundUser) {
	p := newProject(t, nil, judgesOfTheRubric)
	var cases strings.Builder
	for i := range 101 {
		fmt.Fprintf(&cases, `{"input": "Which?", "output": "Number %d."}`+"\n", i)
	}
	u.openExample()
	u.typeSuite(withJudge)
	u.Await("#judge", "Ask judges")
	u.Drop(writeFile(t, t.TempDir(), "cases.jsonl", cases.String()))
	u.Await("#judge", "Ask judges (100 calls)")
	u.Click("#judge")
	u.Await("#judge", "Ask judges (1 call)")
	if calls := len(p.judge.Calls()); calls != 100 {
		t.Errorf("one click made %d calls", calls)
	}
	u.Click("#judge")
	u.Await("#summary", "101 of 101 cases passed")
}

func sharesALinkUpToItsLimit(t *testing.T, u playgroundUser) {
	// Random bytes do not compress, so a link takes about a third more than they do.
	dropRandom := func(rows int) {
		random := rand.NewChaCha8([32]byte{})
		var cases strings.Builder
		reply := make([]byte, 1000)
		for range rows {
			_, _ = random.Read(reply)
			fmt.Fprintf(&cases, `{"output": "%x"}`+"\n", reply)
		}
		u.Drop(writeFile(t, t.TempDir(), "cases.jsonl", cases.String()))
		u.Await("#summary", fmt.Sprintf("0 of %d cases", rows))
	}
	u.openExample()
	u.typeSuite("checks: [{type: is_json}]")
	u.Await("#summary", "0 of 6 cases")
	dropRandom(640)
	link := u.link()
	if len(link) < 900_000 {
		t.Errorf("a link of %d characters is not near the limit", len(link))
	}

	dropRandom(800)
	u.Click("#share")
	u.Click("#copy-link")
	u.Await("#shared", "too much here for a link")

	u.Go(u.serve().page() + link)
	u.Await("#summary", "0 of 640 cases")
}
