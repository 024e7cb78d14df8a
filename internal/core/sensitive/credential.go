package sensitive

import "strings"

// dottedParts are the further parts of a token, such as a version, a checksum or a signature.
const dottedParts = `(?:\.[\w-]+)*`

// Lengths are lower bounds, since vendors lengthen their keys without notice.
var keyShapes = []Shape{
	{Kind: "key", Valid: isCredential, Pattern: `(?ax)
		sk-[\w-]{20,}                                          # OpenAI, Anthropic, OpenRouter and others
		| [sr]k_(?:live|test|org)_\w{16,} | whsec_[\w+/]{24,}=*  # Stripe
		| ((?:AKIA|ASIA|ABIA)[A-Z0-9]{16})` + valueEnd + `     # AWS
		| (?:ABSK|bedrock-api-key-)[A-Za-z0-9+/]{40,}=*        # Amazon Bedrock, long-term and short-term
		| AIza[\w-]{35,} | AQ\.[\w-]{40,} | GOCSPX-[\w-]{24,}  # Google
		| gsk_\w{40,} | xai-\w{40,} | pplx-\w{40,}             # Groq, xAI, Perplexity
		| SG\.[\w-]{16,}\.[\w-]{16,}                           # SendGrid`},
	// AWS's secret key has no prefix, so its name must stand before it.
	{Kind: "key", Pattern: `(?ai)(?:secret[ _-]?access|aws[ _-]?secret)[ _-]?key` + assigned + `([a-z0-9/+]{40,})`},
}

// assigned stands between a setting's name and its value, in code, JSON or a shell command.
const assigned = `[\\"'\]]{0,3}(?:\s{0,8}[:=]\s{0,8}| )[\\"']{0,2}`

var tokenShapes = []Shape{
	{Kind: "token", Valid: isCredential, Pattern: `(?ax)
		(?: gh[pousr]_[\w-]{30,} | github_pat_\w{40,}          # GitHub, and then GitLab
		  | gl(?:pat|oas|dt|rtr?|cbt|ptt|ft|imt|agent|wt|soat|ffct)-[\w-]{20,} )` + dottedParts + `
		| GR1348941[\w-]{20,} | _gitlab_session=([\w-]{32,})   # GitLab's runner registration, and its cookie
		| x(?:oxe\.xox[bp]|ox[abceoprs]|app|wfp)-[A-Za-z0-9-]{10,}  # Slack
		| hooks\.slack\.com/(?:services|workflows|triggers)/[A-Z0-9/]{16,}\w{20,}
		| hf_(?:[A-Za-z0-9]{30,} | (?:oauth|jwt)_[\w-]{20,}` + dottedParts + `)  # Hugging Face
		| npm_[A-Za-z0-9]{36,} | pypi-(?:Ag[\w-]{50,}|[\w-]{85,})
		| (?:ya29\.(?:\w\.)?|1//0)[\w-]{30,}` + dottedParts + `  # Google's access and refresh tokens
		| eyJ[\w-]{8,}\.ey[\w-]{6,}\.[\w-]*                    # JSON Web Token`},
	{Kind: "token", Valid: isBearerToken, Pattern: `(?a)(?:[Bb]earer|BEARER)(?: |%20)([\w.~+/-]{24,}=*)`},
	{Kind: "token", Pattern: `(?ai)(?:session|amz-security)[_-]?token` + assigned + `([a-z0-9/+%]{100,}=*)`}, // AWS
}

var privateKeyShapes = []Shape{
	// The match takes in the body, so that redaction covers it.
	{Kind: "private_key", Pattern: `-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:-?[^-])*(?:-----END [A-Z0-9 ]{1,40}-----)?`},
}

// isCredential judges a value with a vendor's prefix. Where letters run into that prefix it
// may be the end of a word, as in task-1234, so what follows must be plainly random.
func isCredential(before, match string) bool {
	const shortestJoined = 26
	joined := joinedTo(before)
	switch {
	case joined == "":
		return !isProse(match)
	case insideEncodedData(before):
		return false
	case isUpper(match[0]) && !isUpper(joined[len(joined)-1]):
		// The change of case starts a word, as in keyAKIA….
		return !isProse(match)
	}
	return len(match) >= shortestJoined && looksRandom(match)
}

func isBearerToken(_, match string) bool { return !isProse(match) }

// isProse recognises names and placeholders, such as sk-learn-cheat-sheet-for-beginners,
// YOUR_ACCESS_TOKEN_GOES_HERE or a row of x: short words with no digit, and at most one
// capital after a small letter, as in OpenAI.
func isProse(s string) bool {
	const longestWord = 15
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return strings.ContainsRune("-_./", r) }) {
		if hasDigit(word) || len(strings.Trim(word, "xX")) > longestWord {
			return false
		}
	}
	humps := 0
	for i := 1; i < len(s); i++ {
		if isLower(s[i-1]) && isUpper(s[i]) {
			humps++
		}
	}
	return humps <= 1
}
