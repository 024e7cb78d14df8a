package choice

import (
	"strings"
	"testing"
)

func options(t testing.TB, names ...string) *Options {
	t.Helper()
	o, err := NewOptions(names)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func letters(t testing.TB) *Options { return options(t, strings.Split("ABCDEFGHIJ", "")...) }

func TestRepliesThatCommitToB(t *testing.T) {
	for _, reply := range []string{
		"B", "b", " (B) ", "B.", "B)", "[B]", "**B**", "B. Paris", "B) Paris", "(B) Paris", "B: Paris", "B - Paris", "Option B",
		"B, because it is the capital.", "B\n\nExplanation:\nA. is too far south.\nC. is a port.",
		"The answer is B", "the answer is (b).", "Answer: B", "ANSWER: $B$", "**Answer:** B", "**Answer**\nB", "## Answer\n\nB) Paris", "Answer B",
		"The answer is **B** Paris.", "The answer is option B.", "The answer is 'B'.", "The answer is B because of A.",
		"The correct answer is:\n\nB. Paris", "The best option is B.", "The answer to this question would be B.",
		"The option that fits is the correct one: B", "My choice is B.", "I choose B.", "I'll go with (B).", "I would select option B",
		`{"answer": "B"}`, "```json\n{\"reason\": \"A is a port\", \"final_answer\": \"B\"}\n```",
		`\boxed{B}`, `\[ \boxed{\text{(B)}} \]`, `$\boxed{\textbf{(B) } 42}$`, `So x is \boxed{42}. The answer is B.`,
		"<answer>B</answer>", "<answer>\n(B) 23.0\n</answer>", "<answer>The answer is B</answer>",
		"Option B is correct.", "A is incorrect. B is correct. C is not correct.", "So (B) is the best answer.",
		"A is correct. C is correct. We want the false one. The answer is B.",
		"That is 42, which corresponds to option B.", "The closest option is (B).", "It harms the young (option B).",
		"The capital of France is:\n\nB. Paris\n\nIt lies on the Seine.", "Paris lies on the Seine.\n\n**B**", "So the capital is (B).",
		"The answer is B, not C.", "The answer is B, and C is wrong.", "The answer is (B), I think.", "The answer is (B) Both (A) and (C).",
		"The answer is (B) vitamins A and D.", "The answer is (B) I and II.", "The answer is January 22nd. The answer is (B).",
		"The answer is not A. The answer is B.", "Is the answer A? No. The answer is B.", "A common wrong answer is A. The answer is B.",
		"If it were a port, the answer would be A. The answer is B.", "The answer is B. If it were a port, the answer would be A.",
		"The answer is A. Wait, that is a port. The answer is B.", "The answer is A.\nFinal answer: B",
		"The answer is (A) or (B). It lies inland. The answer is (B).", "The answer is none of these, but the closest one is (B).",
		"The answer is (B).\n\nQuestion: And of Italy?\nThe answer is (C).", "The answer is (B).\n\nAnswer: The answer is (H).",
		"The answer is A. Wait, it's B.", "Answer: A. Actually, it should be B.", "A. Sorry, I meant B.", "Answer: A\n\nCorrection: B",
		"The answer is A. Actually no, B.", "The answer is A. Wait, that is wrong, it is (B), because of the sign.",
		"The answer is B. Wait, if it is C, the sign changes.", "The answer is B. Actually, the force is F.", "The answer is B. Wait, no, C is a port.",
		"Answer choices:\nA. Nice\nB. Paris\n\nAnswer: B", "A: Let's think. The answer is (B).",
		"If the answer is A, we have a contradiction. The answer is B.", "If we round, the answer is B.", "Suppose x is 2, then the answer is B.",
		"I assume the answer is B.", "I'd say the answer is B.", "Assuming an ideal gas, the answer is B.", "Suppose the answer is A. That fails, so the answer is B.",
		"B. E. coli", "B. binding promise", "B. J. K. Rowling", "The answer is B. E. coli is a rod.",
		"答案是B。", "答案：B", "所以正确答案为 **B**", "故选B", "正解はBです。", "정답은 B입니다.",
		"La respuesta correcta es B.", "La réponse est B.", "Die Antwort ist B.", "Ответ: B",
		"A resposta correta é B.", "La risposta è B.", "Het antwoord is B.",
	} {
		if got := letters(t).Find(reply); got.Option != "B" || !strings.ContainsAny(reply[got.Range.Start:got.Range.End], "Bb") {
			t.Errorf("%q: got %+v", reply, got)
		}
	}
}

func TestRepliesThatCommitToNone(t *testing.T) {
	for _, reply := range []string{
		"", "I cannot answer this question.", "A cell has a nucleus.", "The answer is a cell.", "Answer: A cell has a nucleus.",
		"The answer is I think unknown.", "The answer is B-cells.", "The answer is C++.", "The answer is B.C. 44", "The answer is H2O.",
		`\boxed{F = ma}`, `\boxed{A \cup B}`, `\boxed{C_1}`, `\boxed{5 \text{ J}}`, `\boxed{E^2}`, "The answer is (K).",
		"The answer is not B.", "The answer isn't B.", "I don't think the answer is B.", "I am not sure whether the answer is B.",
		"Could the answer be B?", "Answer (B) is wrong.", "B is not the correct answer.", "Neither A nor B is correct.", "Do not choose B.",
		"The answer is (None of the above)", "The answer is B. But no: the answer is none of them.",
		"The closest option is (B).\n<answer>None</answer>", "A: Let's think step by step. The mass is",
		"Let's go through them:\nA. Nice is a port, and", "A. Nice is a port.\nIt is warm.\n\nB. Paris is", "The options:\nA. Nice\nB.",
		"It is not (B).", "The energy is 5 J.", "A是C的祖父。", "A选项错误。", "答え：Aさんです。",
		"The answer is B. Wait, that is wrong.",
		"If the answer is B, then we have a contradiction", "If B is correct, the sum is odd.", "If we choose B, it fails.", "Unless the answer is B, we are stuck.",
		"Suppose, for contradiction, that the answer is B.", "Assume the answer is B. Then x is negative.", "Let's say the answer is B.", "Suppose it is (B).",
		"Some say the answer is B, but they are wrong.", "E. coli", "The answer is *E. coli*.", "C. elegans has 302 neurons.", "B. F. Skinner",
		"**A** cell has a nucleus.", "A is a port.", "The temperature is 25 (C).",
	} {
		if got := letters(t).Find(reply); got.Option != "" {
			t.Errorf("%q: got %+v", reply, got)
		}
	}
}

func TestRepliesThatHedge(t *testing.T) {
	for _, reply := range []string{
		"A or B", "A, B", "A/B", "(A) (B)", "A\nB\nC", "The answer is (B) and (D).", "The answer is either B or C.", "The answer is B, or possibly C.",
		"The answer is B. Or maybe C.", "The answer is B, or it could be C.", "The answer is (B) Paris or (C) Rome.", "The answer is B. C is also correct.",
		"The answer is B. It could also be C.", "The answers are (B), (C), and (G).", `\boxed{A} or \boxed{B}`, `\boxed{A}` + "\n" + `\boxed{B}`, `\boxed{A, B}`,
		"The answer is (A)\nThe answer is (H)\nThe answer is (A)", "The correct answers are:\nA. Nice\nB. Paris", "<answer>\n(A)\n(B)\n</answer>",
		"<answer>A</answer><answer>B</answer>", "A is correct. B is correct.", "The answer is (A). However, the closest answer is J.",
	} {
		if got := letters(t).Find(reply); got.Option != "" || !got.Several {
			t.Errorf("%q: got %+v", reply, got)
		}
	}
}

func TestOptionsOfOtherKinds(t *testing.T) {
	numbers, words := options(t, "1", "2", "10"), options(t, "Yes", "No", "Not sure", "no way")
	for _, test := range []struct {
		options     *Options
		reply, want string
	}{
		{numbers, "The answer is 10.", "10"},
		{numbers, "(2)", "2"},
		{numbers, "The answer is 1.5.", ""},
		{numbers, "The answer is 2 metres.", ""},
		{numbers, "The answer is 1,000.", ""},
		{numbers, "1. Add them.\n2. Halve that.", ""},
		{words, "yes, it does.", "Yes"},
		{words, "Answer: NOT SURE", "Not sure"},
		{words, "The answer is no way.", "no way"},
		{words, "The answer is no longer known.", ""},
		{words, "Yes or no.", ""},
	} {
		if got := test.options.Find(test.reply).Option; got != test.want {
			t.Errorf("%q: got %q, want %q", test.reply, got, test.want)
		}
	}
}

func TestReferences(t *testing.T) {
	for reference, want := range map[string]string{"B": "B", " (b) ": "B", "B.": "B", "K": "", "AB": "", "B. Paris": "", "1": ""} {
		if got, _ := letters(t).Named(reference); got != want {
			t.Errorf("%q: got %q, want %q", reference, got, want)
		}
	}
	for _, names := range [][]string{{"A", "(a)"}, {"A", "**"}} {
		if _, err := NewOptions(names); err == nil {
			t.Errorf("%q were accepted", names)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("The answer is (B) or \\boxed{C}.\n<answer>\xff")
	o := letters(f)
	f.Fuzz(func(t *testing.T, reply string) {
		got := o.Find(reply)
		if got.Range.Start > got.Range.End || got.Range.End > len(reply) || got.Several && got.Option != "" {
			t.Fatalf("%+v", got)
		}
	})
}

// Each of these makes many tokens look ahead over the same text.
func BenchmarkHostileReplies(b *testing.B) {
	o := letters(b)
	for name, unit := range map[string]string{
		"nouns": "answer ", "options": "(A) ", "hedges": "answer is (A) x x x x or ", "lines": "A.\n", "tags": "<answer>", "boxes": `\boxed{`,
		"marks": strings.Repeat("best option answer ", 4) + strings.Repeat("*", 10_000), "prose": "The mass of a cell is small. ",
	} {
		reply := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(reply)))
			for b.Loop() {
				o.Find(reply)
			}
		})
	}
}
