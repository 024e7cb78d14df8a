package sensitive

import (
	"github.com/assay/assay/internal/core/pattern"
	"github.com/assay/assay/internal/core/search"
)

var passwordShapes = []Shape{
	// The user may be an address, and people leave an @ in a password unescaped: the host follows the last one.
	{Kind: "password", Sketch: search.NewSketch(`://[^ ]*@`), Valid: isURLPassword, Pattern: `(?a)://[\w.%+@$~-]{0,128}:([^\x00- "'/<>\\\x60\x7f-\U0010ffff]{1,256})@[\w\[$<{]`},
	// A parameter of a URL, or of a database's connection string.
	{Kind: "password", Valid: isPassword, Pattern: `(?ai)[?&;](?:password|passwd|pwd)=([^\x00- "'&;<>\\\x60\x7f-\U0010ffff]*[\w!#$%*+=@^~}\]-])`},
}

// isPortAndMore recognises what follows the colon in http://host:8080?to=ann@example.org.
var isPortAndMore = pattern.Fixed(`(?a)\A\d{2,5}[?#,;|)\]]`)

func isURLPassword(before, match string) bool {
	return !isPortAndMore(match) && isPassword(before, match)
}

func isPassword(_, match string) bool { return !isPlaceholder(match) }

// isPlaceholder recognises what stands where a password would: a variable, a mask, or words that name it.
var isPlaceholder = pattern.Fixed(`(?aix) \A(?:
	[$\#%]?[{(\[] .* | \$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+|\d) | %[sv] | %\w+%
	| [*x.\#_-]+ | redacted | hidden | masked
	| (?: (?:my|your|the|some|new|db|database|user|admin|root|proxy|app|api|access|personal|strong|secure|example|test)[_-]? )*
	  (?: (?:password|passwd|passwort|pass|pwd|pw|secret|token|key)[_-]? )+ (?:here)?
	)\Z`)
