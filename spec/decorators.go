package spec

import (
	"strings"

	"coding-agent/spec/internal/lex"
)

// decorate applies a TypeORM decorator or a JPA annotation. One that it does not know is kept as a rule.
// It reports false if the member is no column.
func (f *field) decorate(decorator string) (isColumn bool) {
	name := lex.Word(decorator[1:])
	arguments, _, _ := lex.Group(decorator[1+len(name):])
	switch name {
	case "Transient":
		return false
	case "TableField":
		return !strings.Contains(strings.ReplaceAll(arguments, " ", ""), "exist=false")
	case "Id", "TableId", "PrimaryColumn", "PrimaryKey":
		f.PrimaryKey = true
	case "PrimaryGeneratedColumn":
		if f.PrimaryKey, f.Generated = true, true; strings.Contains(arguments, "uuid") {
			f.setType("uuid")
		} else if f.number {
			f.setType("int")
		}
		return true
	case "GeneratedValue", "CreateDateColumn", "CreationTimestamp":
		f.Generated = true
	case "UpdateDateColumn", "UpdateTimestamp":
		f.Generated, f.AutoUpdate = true, true
	case "DeleteDateColumn":
		f.Nullable = true
	case "ManyToOne":
		target := f.typeName
		f.Field, f.knownType, f.typeName = Field{Name: f.Name + "Id", Pos: f.Pos, Nullable: f.Nullable}, false, ""
		f.reference().Entity = target
	case "Column", "JoinColumn":
	default:
		f.addRule(decorator)
		return true
	}
	f.applyArguments(arguments)
	return true
}

// applyArguments reads "'text', { nullable: true }" and "length = 40".
func (f *field) applyArguments(arguments string) {
	for _, argument := range lex.Split(arguments, ",") {
		options := []string{argument}
		if inner, _, ok := lex.Group(argument); ok && argument[0] == '{' {
			options = lex.Split(inner, ",")
		} else if isLiteral(argument) {
			options[0] = "type:" + argument
		}
		for _, option := range options {
			key := lex.Word(option)
			switch value := strings.Trim(option[len(key):], " :="); {
			case key == "type":
				if raw := lex.Unquote(value); parseType(raw).known && raw != "enum" {
					f.setType(raw)
				}
			case key == "name":
				f.Column = lex.Unquote(value)
			case key == "default" && strings.HasPrefix(value, "() =>"):
				f.setCodeDefault(lex.Unquote(strings.TrimSpace(value[len("() =>"):])))
			case key != "enum" || strings.HasPrefix(value, "["):
				f.applyOption(key, value)
			}
		}
	}
}

// cutAnnotations adds to found those that a member starts with, and returns the rest of it.
func cutAnnotations(found []string, text string) (all []string, rest string) {
	for strings.HasPrefix(text, "@") {
		rest = text[1+len(qualifiedName(text[1:])):]
		if _, after, ok := lex.Group(rest); ok {
			rest = after
		}
		found, text = append(found, lex.Squash(text[:len(text)-len(rest)])), strings.TrimSpace(rest)
	}
	return found, text
}

// isAccessor is true of a Java getter or setter, and of a computed property in Swift.
func isAccessor(member string) bool {
	head, body, hasBody := strings.Cut(member, "{")
	if !hasBody {
		return false
	}
	if name, _, isCall := strings.Cut(head, "("); isCall {
		name = lastOf(strings.Fields(name))
		return len(name) > 3 && (name[:3] == "get" || name[:3] == "set") && lex.IsUpper(name[3]) && strings.HasPrefix(head, "public ")
	}
	_, raw, _ := strings.Cut(head, ":")
	return strings.HasPrefix(head, "var ") && strings.TrimSpace(raw) != "" && !strings.Contains(raw, "=") && !strings.Contains(body, "set")
}
