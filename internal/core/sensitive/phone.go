package sensitive

import (
	"strings"

	"github.com/assay/assay/internal/core/pattern"
	"github.com/assay/assay/internal/core/text"
)

const (
	phoneExtension = `(?:[ ]?(?:x|ext\.?[ ]?)\d{1,6})?`
	// phoneEnd takes in the mark that would make the last digits the number of a list's item.
	phoneEnd = valueEnd + `[.)]?`
	// phoneGap may stand between two digits.
	phoneGap = `(?:[ ./-]|\)[ -]?|[ ]?\(|[ ][/-][ ])?`
)

// wholePhone is a number that can have no more digits, so that any that follow, as in
// "+44 20 7946 0958 24 hours", are not part of it. Each country is listed under its longest subscriber numbers.
const wholePhone = `
	\+(?:45|47|65) ` + firstNationalDigit + nextDigit + `{7}
	| \+(?:27|32|33|34|36|40|41|48|61|351|420) ` + firstNationalDigit + nextDigit + `{8}
	| \+(?:1|7|30|44|52|81|90|91) ` + firstNationalDigit + nextDigit + `{9}
	| \+(?:55|86) ` + firstNationalDigit + nextDigit + `{10}
	| (?:\([2-9]\d\d\)[ ]?|[2-9]\d\d-) \d{3}-\d{4}  # North America
	`

const (
	// firstNationalDigit passes over the 0 that is dialled only at home.
	firstNationalDigit = `[ .-]? (?:\(0\)[ ]?|\()? [1-9]`
	nextDigit          = `(?:\)?[ .-]?\d)`
)

var phoneShapes = []Shape{
	// A bare run of digits is any number at all, so this needs a plus or a well-known grouping.
	{Kind: "phone", Sketch: sevenDigits, Valid: isPhoneByForm, Surplus: listNumberBytes, Pattern: `(?ax)` + digitEscape + `( (?:` + wholePhone + `
		| \+[1-9]\d{0,2} (?:[ .-]?\(\d{1,4}\))? (?:[ .-]?\d){6,13}
		| (?:(?:00)?1[.-]|\b1[ ])? (?:\([2-9]\d\d\)[ ]?|[2-9]\d\d[ .-]) \d{3}[ .-]\d{4}  # North America
		| 0[1-9]\d{0,3}[ -]\d{2,4}[ -]\d{4} | 0[1-9](?:[ .]\d\d){4} | 07\d{3}[ ]\d{6}  # Japan, France, Britain
		| 0[1-9]\d{1,2}[ ]\d{3}[ ]\d\d[ ]\d\d | 04\d\d(?:[ ]\d\d){3}                      # Switzerland, Turkey, Belgium
		)` + phoneExtension + `)` + phoneEnd},
	// Any other grouping counts only where a word marks it. A run that is too long is
	// matched whole and refused once, rather than tried from each of its digits.
	{Kind: "phone", Sketch: sevenDigits, Valid: isPhoneByMark, Surplus: listNumberBytes, Pattern: `(?ax) \d{20,} |` + digitEscape + `( (?:` + wholePhone + `
		| \+? (?: \d (?:` + phoneGap + `\d){6,14} | \(\+?\d[ ]?\d{0,4}\)/? (?:` + phoneGap + `\d){4,14} )
		)` + phoneExtension + `)` + phoneEnd},
}

// phoneNouns name a phone number, so they can be its label or the key of its field.
const phoneNouns = `(?:
	phone | telefo+n | tel[eé]fono | téléphone | whatsapp | hotline | helpline | landline | rufnummer | телефон
	| 电话 | 電話 | 手机 | 手機 | 携帯 | 热线 | 熱線 | 传真 | 傳真 | 座机 | 联系方式 | 連絡先 | ファックス | 전화 | 휴대폰 | 연락처 | هاتف | फ़?ोन | ☎ | 📞 | 📱
	| ` + wordStart + `(?: t[eé]l | tlf | mob | mobile? | cell | fax | msisdn | handy | portable | m[oó]vil | celular | cellulare | тел | моб | мобильный | факс )
	)`

// phoneVerbs are what one does with a phone number.
const phoneVerbs = `(?:
	致电 | 致電 | 拨打 | 撥打 | 请打 | 联系 | 連絡
	| ` + wordStart + `(?: call(?:ed|ing)? | dial(?:l?ed|l?ing)? | ring | text[ ](?:me|us) | sms | reach(?:ed)?[ ](?:me|us|him|her|them|at|on) | contact
		| anrufen | rufen? | erreich(?:en|bar) | appele[rz] | appelle | joindre | joignable | compose[rz] | contacte[rz]
		| ll[aá]m(?:a|e|ar|ame|anos) | lig(?:ue|ar) | chiama(?:re|mi)? | (?:по|пере)?звонит[ье] | (?:по)?звони | наберите )
	)`

// phoneLinks may stand between a mark and the number without loosening the tie.
const phoneLinks = `(?:
	number | num | no | nr | is | me | us | at | on | to | home | work | office
	| nummer | ist | lautet | sie | uns | mich | unter | num[eé]ro | número | n° | est | le | au | moi | nous | es | al | é | è
	| номер | по | номеру | мне | нам | 号码 | 號碼 | 号 | 番号 | 是 | 为 | 為 | は | 번호 | 는
	)`

// labelGap is a mark of punctuation or layout between a label and its value.
const labelGap = `(?:[\s:：=\#*_"'\x60>|.,—-]|\\[nrt"])`

var (
	// endsInPhoneLabel recognises "Tel.: ", "phone_number": and "call me at ". A verb needs
	// a space after it, since call_1234567 is a name.
	endsInPhoneLabel = pattern.Fixed(`(?ix) (?:` + phoneNouns + `s?|` + phoneVerbs + `[\s:：]|致电|致電|拨打|撥打)
		(?:` + labelGap + `|` + phoneLinks + `)*\Z`)
	// mentionsPhone recognises such a word earlier in the same sentence.
	mentionsPhone = pattern.Fixed(`(?ix) (?:` + phoneNouns + `(?:s|nummer|[ауе]|ом)? | ` + phoneVerbs + ` | ` + wordStart + `(?:t[eé]l|тел)\. )
		(?: [^a-zà-ÿа-я\d_.!?。\n] (?:[^.!?。\n]|\.\S)* )? \n?\Z`)

	// isOtherNumber recognises dates, decimals and IP addresses.
	isOtherNumber = pattern.Fixed(`(?ax) \A(?:
		(?:19|20)\d\d[./-][01]?\d[./-][0-3]?\d (?:[ ].*)? | [0-3]?\d[./-][0-3]?\d[./-](?:19|20)\d\d (?:[ ].*)?
		| \d{1,2}\.\d+ | \d+\.\d{1,2} | (?:[12]?\d?\d\.){3}[12]?\d?\d
		)\Z`)
	// isQuantity recognises round amounts, ranges, sums and lists of digits.
	isQuantity = pattern.Fixed(`(?ax) \A(?:
		[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000 | \d+\.\d+ | [1-9]\d*[ ]?/[ ]?\d+ | [1-9].*[ ][/-][ ].*
		| (?:1\d|20)\d\d-(?:1\d|20)\d\d | \d+0-\d+00 | .*\b\d[ ]\d\b.*
		)\Z`)
	// endsInName recognises the start of a name, a path or a version, such as claude-sonnet- .
	endsInName = pattern.Fixed(`(?a)[a-zA-Z0-9][-/_]\Z`)
)

// listNumberBytes finds the 2 of "+44 20 7946 0958 2. Wait", with its space. A line break is read as
// a space. Many phone numbers end in a pair of digits, so a pair counts only after a group of four.
func listNumberBytes(phone, after string) int {
	if after != "." && after != ")" || !strings.Contains(phone, " ") {
		return 0
	}
	groups := strings.Split(phone, " ")
	last, previous := groups[len(groups)-1], digitGroups(groups[len(groups)-2])
	if len(previous) == 0 {
		return 0
	}
	followsFour := len(previous[len(previous)-1]) == 4
	if len(last) == 1 || len(last) == 2 && followsFour && text.IsASCIIDigit(last[0]) {
		return len(" " + last)
	}
	return 0
}

// withoutExtension returns a phone number without its x12 or ext. 12.
func withoutExtension(phone string) string {
	if at := strings.IndexAny(phone, "ex"); at >= 0 {
		return strings.TrimSpace(phone[:at])
	}
	return phone
}

func isPhoneByForm(before, match string) bool {
	const fewestDigits = 10
	number := withoutExtension(match)
	if countDigits(number) < fewestDigits {
		return false
	}
	switch number[0] {
	case '+':
		isDecimal := strings.Count(number, ".") == 1
		return !isDecimal && !endsInOperand(before)
	case '(':
		return true
	}
	return startsNumber(before) && !endsInUUIDPart(before)
}

// endsInOperand reports whether a plus after this text is that of a sum or an exponent, or is part of base64.
func endsInOperand(before string) bool {
	return hasDigit(joinedTo(before)) || insideEncodedData(before)
}

func isPhoneByMark(before, match string) bool {
	const fewestDigits, mostDigits = 7, 15
	number := withoutExtension(match)
	if digits := countDigits(number); digits < fewestDigits || digits > mostDigits {
		return false
	}
	isMarked := endsInPhoneLabel(before) || isToDial(before, number) && mentionsPhone(before)
	return isMarked && !isOtherNumber(number)
}

// isToDial reports whether a number looks like one to dial, as it must where it is further from its mark.
func isToDial(before, number string) bool {
	isLaidOut := number[0] == '0' || number[0] == '+' || len(digitGroups(number)) > 1
	return isLaidOut && startsNumber(before) && !isQuantity(number) && !endsInName(before)
}
