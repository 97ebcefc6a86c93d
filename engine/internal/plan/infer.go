package plan

import (
	"fmt"
	"slices"
	"strings"

	"coding-agent/engine/internal/about"
	"coding-agent/internal/words"
	"coding-agent/protocol"
	"coding-agent/spec"
)

// typeFromName guesses the type of a field or parameter. It returns "" where the name suggests none.
func typeFromName(terms []string) string {
	const (
		boolFirst vocabulary = " is has can should was allow allows "
		boolLast  vocabulary = " active enabled disabled done completed deleted archived published verified visible hidden available paid locked pinned approved featured flag read public "
		timeLast  vocabulary = " at timestamp datetime time since until deadline "
		dateLast  vocabulary = " date birthday birthdate dob on "
		intFirst  vocabulary = " num n "
		intLast   vocabulary = " id identifier age count quantity qty year month stock position rank priority seats pages views likes attempts retries capacity port seconds minutes hours days ms bytes limit offset points "
		decLast   vocabulary = " price amount balance cost total subtotal salary fee tax discount budget "
		floatLast vocabulary = " score rating weight height width latitude longitude lat lng lon ratio rate percent percentage temperature distance "
		// issuers give out ids that are not numbers, or too long for one.
		issuers   vocabulary = " external stripe paypal google apple clerk firebase oauth national passport tax trace correlation "
		durations vocabulary = " response processing elapsed execution cook prep reading wait lead "
	)
	if len(terms) == 0 {
		return ""
	}
	first, end := terms[0], last(terms)
	switch {
	case len(terms) > 1 && boolLast.has(end) && decLast.has(first) && first != "fee" && first != "tax":
		return Decimal // "amount_paid"
	case len(terms) > 1 && (first == "times" || first == "num" && boolLast.has(end) || end == "cents"):
		return Int
	case end == "id" && issuers.has(first):
		return String
	case len(terms) > 1 && boolFirst.has(first), boolLast.has(end) && first != "last" && first != "date" && !slices.Contains(terms, "pages"):
		return Bool
	case end == "time" && durations.has(first):
		return ""
	case timeLast.has(end), len(terms) == 1 && (end == "created" || end == "updated" || end == "modified"), first == "last" && (end == "login" || end == "seen" || end == "modified"):
		return Time
	case dateLast.has(end), first == "date":
		return Date
	case end == "uuid" || end == "guid":
		return UUID
	case intLast.has(end), intFirst.has(first), first == "sort" && end == "order":
		return Int
	case decLast.has(end):
		return Decimal
	case floatLast.has(end):
		return Float
	}
	return ""
}

// typesInSignatures finds the untyped columns that a typed parameter of the same name speaks for.
func (p *planner) typesInSignatures() map[*Column]string {
	types := map[*Column]string{}
	for _, r := range p.spec.Requirements {
		if !slices.ContainsFunc(r.Params, func(param spec.Param) bool { return param.Type.Type != "" }) {
			continue
		}
		mentioned := p.entityMentions(termsOf(r.Function))
		if len(mentioned) == 0 {
			continue
		}
		for _, param := range r.Params {
			found, ok := p.resolve(mentioned[0].table, termsOf(param.Name))
			if ok && !found.plural && !param.Type.List && types[found.column] == "" {
				types[found.column] = string(param.Type.Type)
			}
		}
	}
	return types
}

func (p *planner) inferTypes(t *Table, inSignatures map[*Column]string) {
	var inferred []string
	for _, c := range t.Columns {
		if c.source.Type != "" {
			continue
		}
		c.Type = inferType(c, inSignatures)
		if raw := c.source.RawType; raw != "" && c.Link == nil && !isNumberType(raw) {
			p.Note(protocol.Question, about.Type.Of(c.subject()), c.Pos, fmt.Sprintf("The type %s of %s is not understood; it is stored as %s.", quote(raw), c.subject(), c.Type),
				"Write one of string, int, float, decimal, bool, time, date, uuid, json or bytes.")
			continue
		}
		if c.References == nil { // a stated reference leaves no choice
			inferred = append(inferred, c.Field+" "+c.Type)
		}
	}
	if len(inferred) > 0 {
		p.Note(protocol.Decision, about.Types.Of(t.Entity), t.Pos, fmt.Sprintf("The types of %s are inferred: %s.", t.Entity, List(inferred, "and")),
			"State a type after a field's name, as in `age: int`.")
	}
}

func inferType(c *Column, inSignatures map[*Column]string) string {
	// A link has its target's type. The bound stops a cycle of keys that refer to each other.
	for hops := 0; c.Link != nil && c.source.Type == "" && hops < 16; hops++ {
		c = c.Link
	}
	f := c.source
	byName := typeFromName(c.terms)
	numeric := isNumberType(f.RawType) || f.Min != nil || f.Max != nil
	switch {
	case f.Type != "":
		return string(f.Type)
	case len(f.Enum) > 0:
		return Enum
	case inSignatures[c] == Float && byName == Decimal:
		return Decimal
	case inSignatures[c] != "":
		return inSignatures[c]
	case f.Default != nil && f.Default.Kind == spec.DefaultUUID:
		return UUID
	case f.Default != nil && f.Default.Kind == spec.DefaultNow && byName != Date && !numeric:
		return Time
	case f.Default != nil && (f.Default.Value == "true" || f.Default.Value == "false"):
		return Bool
	case f.MinLength > 0 || f.MaxLength > 0:
		return String
	case !numeric && f.RawType == "" && typeOfDefault(c, byName) != "":
		return typeOfDefault(c, byName)
	case numeric && (byName == Int || byName == Decimal):
		return byName
	case numeric && (byName == Time || byName == Date):
		return Int
	case numeric:
		return Float
	case byName == "" || f.RawType != "" && !isNumberType(f.RawType):
		return String
	}
	return byName
}

// typeOfDefault returns the type that a field's default shows, where its name suggests none or one that the default rules out.
func typeOfDefault(c *Column, byName string) string {
	const labels vocabulary = " code version number no zip phone prefix "
	stated := c.source.Default
	if stated == nil || stated.Kind != spec.DefaultLiteral || stated.Value == "" {
		return ""
	}
	number := Number(stated.Value)
	switch {
	case number == nil && (byName == Int || byName == Float || byName == Decimal) && !strings.ContainsAny(stated.Value, "0123456789"):
		return String
	case number == nil || labels.has(last(c.terms)):
		return ""
	case byName == Int && !number.IsInt(), byName == "" && strings.Contains(stated.Value, "."):
		return Float
	case byName == "" && number.RatString() == stated.Value:
		return Int
	}
	return ""
}

func isNumberType(raw string) bool {
	const numbers vocabulary = " number numeric num 数字 數字 数值 數值 "
	return numbers.has(words.Flat(raw))
}

const (
	secrets vocabulary = " password passwd pwd passphrase passcode secret token apikey salt credential credentials otp cvv cvc "
	// protected words say that a secret is not held as it was given.
	protected vocabulary = " hash hashed digest encrypted cipher salt enc "
)

// findSecrets marks password-like columns, and asks about those that do not hold a hash.
func (p *planner) findSecrets(t *Table) {
	const (
		keyKinds   vocabulary = " api private access secret signing encryption "
		describing vocabulary = " type name hint url id count prefix algorithm policy kind symbol question "
		// These are secrets only with nothing else in the name: a boarding pass and a map pin are not.
		short  vocabulary = " pass pin pw jwt "
		owners vocabulary = " user admin account login card "
	)
	for _, c := range t.Columns {
		isKey := len(c.terms) > 1 && slices.Contains(c.terms, "key") && keyKinds.hasAny(c.terms)
		named := slices.ContainsFunc(c.terms, func(term string) bool { return secrets.has(trimDigits(term)) }) ||
			short.hasAny(c.terms) && len((short+owners+protected).without(c.terms)) == 0 || isKey || last(c.terms) == "passwordhash"
		c.Secret = c.is(String, Bytes, UUID, JSON) && named && !describing.has(last(c.terms))
		if c.Secret && !protected.hasAny(c.terms) && last(c.terms) != "passwordhash" {
			p.Note(protocol.Question, c.subject()+" secret", c.Pos, fmt.Sprintf("%s would be stored as given: nothing hashes or encrypts it.", c.subject()),
				fmt.Sprintf("Name it `%s_hash`, and hash it before the call.", c.Name))
		}
	}
}
