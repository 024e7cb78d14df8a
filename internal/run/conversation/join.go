package conversation

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/core/stats"
	"github.com/assay/assay/internal/core/transcript"
	"github.com/assay/assay/internal/engine/replies"
	"github.com/assay/assay/scorers"
)

// join adds a turn's reply to the earlier ones. As in a stored transcript, the earlier
// outputs become other text and every call counts, so that no check overlooks a turn.
func join(earlier, last scorers.Reply) scorers.Reply {
	whole := last
	whole.Other = slices.Concat(earlier.Other, []string{earlier.Output}, last.Other)
	whole.Refusal = paragraphs(earlier.Refusal, last.Refusal)
	whole.Reasoning = paragraphs(earlier.Reasoning, last.Reasoning)
	whole.ToolCalls = slices.Concat(earlier.ToolCalls, last.ToolCalls)
	whole.FinishReason = firstUnfinished(earlier.FinishReason, last.FinishReason)
	if earlier.Contexts != nil {
		whole.Contexts = append(slices.Clone(earlier.Contexts), last.Contexts...)
	}
	whole.Cost = sum(earlier.Cost, last.Cost)
	whole.LatencyMS = sum(earlier.LatencyMS, last.LatencyMS)
	whole.Usage = nil
	if a, b := earlier.Usage, last.Usage; a != nil && b != nil {
		whole.Usage = &scorers.Usage{
			InputTokens:  a.InputTokens + b.InputTokens,
			OutputTokens: a.OutputTokens + b.OutputTokens,
			CachedTokens: a.CachedTokens + b.CachedTokens,
		}
	}
	whole.Reading.Blocks = joinBlocks(&earlier, &last, &whole)
	whole.Reading.InputCalls = slices.Concat(earlier.Reading.InputCalls, last.Reading.InputCalls)
	whole.Reading.Unknown = slices.Concat(earlier.Reading.Unknown, last.Reading.Unknown)
	for i := range earlier.Reading.Unknown {
		whole.Reading.Unknown[i].MayBeAnswer = false
	}
	return whole
}

// joinBlocks moves each block to where its text now lies.
func joinBlocks(earlier, last, whole *scorers.Reply) (blocks []scorers.Span) {
	for _, block := range replies.SoundBlocks(earlier) {
		if block.Part == "" {
			block.Part = transcript.OtherPart(len(earlier.Other))
		}
		blocks = append(blocks, block)
	}
	for _, block := range replies.SoundBlocks(last) {
		shift := 0
		switch block.Part {
		case "":
		case transcript.RefusalPart:
			shift = len(whole.Refusal) - len(last.Refusal)
		case transcript.ReasoningPart:
			shift = len(whole.Reasoning) - len(last.Reasoning)
		default:
			_, number, _ := strings.Cut(block.Part, ".")
			index, _ := strconv.Atoi(number) // a sound block has one
			block.Part = transcript.OtherPart(len(earlier.Other) + 1 + index)
		}
		block.Start += shift
		block.End += shift
		blocks = append(blocks, block)
	}
	return blocks
}

func paragraphs(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n\n" + b
}

// firstUnfinished keeps a later turn from hiding one that was cut off.
func firstUnfinished(earlier, later string) string {
	if ending := transcript.EndingOf(earlier); ending == transcript.CutOff || ending == transcript.Broken {
		return earlier
	}
	return later
}

// sum is unknown if either part is.
func sum(a, b *float64) *float64 {
	if a == nil || b == nil {
		return nil
	}
	return new(stats.Money(*a + *b))
}
