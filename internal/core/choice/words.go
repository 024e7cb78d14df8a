package choice

import "strings"

// A set of words in lower case is one bit, so that a word is looked up once for them all.
type set uint64

var (
	setsByWord = map[string]set{}
	nextSet    = set(1)
)

// setOf is only for this package's variables, of which 64 may be sets.
func setOf(words string) set {
	s := nextSet
	nextSet <<= 1
	for word := range strings.SplitSeq(words, " ") {
		setsByWord[word] |= s
	}
	return s
}

func (s set) has(word string) bool { return termOf(word).is(s) }

// A term is a word, and the sets that it is in.
type term struct {
	// word is in lower case, with typographic punctuation made plain. It is empty at the end of a text.
	word string
	sets set
}

func termOf(word string) term { return term{word, setsByWord[word]} }

func (t term) is(s set) bool { return t.sets&s != 0 }

// What a statement is made of: "the [qualifier] NOUN LINK [filler] OPTION".
var (
	answerNouns = setOf("answer answers final_answer correct_answer ans respuesta resposta risposta réponse antwort antwoord ответ 案 答 解 정답 답")
	// These name the answer only after a qualifier: "the best option is".
	optionNouns = setOf("option options choice choices one match statement response selection letter value opción option alternative 项")
	plurals     = setOf("answers options choices")
	qualifiers  = setOf("correct right best final appropriate accurate likely suitable true my")
	nearest     = setOf("closest nearest")
	verbLinks   = setOf("is are be es é è est ist lautet 是 为 為 は 은")
	links       = setOf("is are be es é è est ist lautet 是 为 為 は 은 : = - \n 选 選")
	modals      = setOf("would should must will might may could seems appears to then here correcta correta corretta correcte 应 该 え")
	fillers     = setOf(": , - \n option options choice letter therefore thus then clearly definitely indeed still actually also " +
		`likely most probably possibly perhaps maybe simply either both the \boxed opción la 选 项`)
	pickingVerbs  = setOf("choose select pick chose 选 選")
	pointingVerbs = setOf("matches corresponds corresponding")
	optionNames   = setOf("option choice")
	towards       = setOf("to with")
	adverbs       = setOf("the most only also therefore thus indeed clearly")
	approvals     = setOf("correct right best closest")
)

// What stands around an option.
var (
	fullStops = setOf(". ! ?")
	joiners   = setOf("or and , / & o y ou et oder und или и 或 和 と か")
	// After a bare letter, one of these shows that it is an option, where "cell" would not.
	connectives = setOf("because since as and or is was which with but given due based for though although if so " +
		"here only rather not seems would o y ou et oder und или и porque weil car 或 和 と か 因 选 選 项 項 番 で だ 입 이")
	punctuation = setOf(". , : ; ! ) ] ( - / & ?")
	lineOpeners = setOf("\n - •")
	trailers    = setOf(". \n")
	surrounds   = setOf("( ) [ ] . \n")
	predicates  = setOf("is are was were isn't aren't does do doesn't don't would has have")
)

// What changes the force of a statement.
var (
	denials    = setOf("not no never incorrect wrong false whether isn't don't can't cannot unsure doubt 错 误 不")
	conditions = setOf("if assuming maybe perhaps")
	concluders = setOf("therefore thus so hence consequently conclusion 故 因 所")
	revisers   = setOf("wait actually however but instead mistake mistaken error wrong incorrect correction corrected sorry " +
		"reconsider reconsidering recheck rechecking revised reevaluate oops hmm reflection thought 但")
	// What follows one of these is tried out, and not asserted.
	premiseOpeners = setOf("if unless assuming")
	supposers      = setOf("suppose supposing assume imagine")
	otherSayers    = setOf("let's us some")
	// After one of these, "suppose" or "assume" gives the writer's own answer.
	ownGuesses = setOf("i i'd i'll would will can")
	// retractions begin a sentence in which a reply takes its answer back.
	retractions = setOf("wait actually sorry oops correction")
	// A line that begins with one of these and a colon opens another turn of a dialogue.
	askingTurns    = setOf("question q user human")
	answeringTurns = setOf("answer response assistant")
)

// species are those that textbooks write with an initial that could be an option. They are listed,
// since "E. coli" has the very form of an option with its text, such as "E. legal gift".
var species = setOf("a.aegypti a.afarensis a.africanus a.baumannii a.flavus a.fumigatus a.niger a.thaliana a.tumefaciens " +
	"b.anthracis b.burgdorferi b.cereus b.fragilis b.pertussis b.subtilis b.thuringiensis " +
	"c.albicans c.botulinum c.diff c.difficile c.diphtheriae c.elegans c.jejuni c.neoformans c.perfringens c.tetani c.trachomatis " +
	"d.melanogaster d.rerio e.coli e.faecalis e.faecium e.histolytica f.tularensis g.lamblia g.vaginalis " +
	"h.ducreyi h.erectus h.habilis h.influenzae h.neanderthalensis h.pylori h.sapiens i.scapularis")
