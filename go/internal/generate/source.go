package main

import (
	"cmp"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
)

type generator struct {
	definitions map[string]*schema
	// declared maps each Go type to its source.
	declared     map[string]string
	declarations []*string
}

// declare adds a struct or an enumeration, and after it the types that it uses.
func (g *generator) declare(name string, schemas []*schema, isInput bool) {
	s := g.shapeOf(schemas)
	description := cmp.Or(descriptions[name], s.description)
	source := new(string)
	g.declarations = append(g.declarations, source)
	if len(s.fields) > 0 {
		*source = comment(name+":", description) + "type " + name + " struct {\n" + g.fieldsSource(name, s, isInput) + "}\n\n"
	} else {
		*source = enumSource(name, description, s.constants)
	}

	earlier, repeated := g.declared[name]
	if repeated && earlier != *source {
		log.Fatalf("two types would be called %s; name one of them in names.go:\n%s%s", name, earlier, *source)
	}
	g.declared[name] = *source
	if repeated {
		*source = ""
	}
}

func (g *generator) fieldsSource(parent string, s *shape, isInput bool) string {
	var source strings.Builder
	for _, f := range s.fields {
		place := parent + "." + f.key
		if slices.Contains(leftOut, place) {
			continue
		}
		shape := g.shapeOf(f.schemas)
		goType, tag := g.goType(parent, f.key, f.schemas, isInput), f.key
		if isInput || !f.required {
			tag += ",omitzero"
			isStruct := len(shape.fields) > 0 && !slices.Contains(plainStructs, place)
			if isStruct || isInput && shape.zeroIsValid && goType != "any" && goType != "string" {
				goType = "*" + goType
			}
		}
		fmt.Fprintf(&source, "%s%s %s `json:%q`\n", fieldComment(f), goName(f.key), goType, tag)
	}
	return source.String()
}

func (g *generator) goType(parent, key string, schemas []*schema, isInput bool) string {
	s := g.shapeOf(schemas)
	name := typeNames[parent+"."+key]
	switch {
	case name == "Code", name == "string":
		return name
	case len(s.types) > 1:
		return "any"
	case len(s.fields) > 0 || len(s.constants) > 0:
		name = cmp.Or(name, goName(s.name), parent+goName(key))
		g.declare(name, schemas, isInput)
		return name
	case len(s.types) == 0:
		return "any"
	}
	switch s.types[0] {
	case "array":
		return "[]" + g.goType(parent, key, s.elements, isInput)
	case "object":
		value := g.goType(parent, key, s.elements, isInput)
		if value != "any" && g.shapeOf(s.elements).nullable {
			value = "*" + value
		}
		return "map[string]" + value
	case "integer":
		if s.maximum > math.MaxInt32 {
			return "int64"
		}
		return "int"
	default:
		return map[string]string{"string": "string", "boolean": "bool", "number": "float64"}[s.types[0]]
	}
}

func enumSource(name, description string, constants []constant) string {
	source := comment(name+":", description) + "type " + name + " string\n\n// The values of [" + name + "].\nconst (\n"
	for _, c := range constants {
		source += fmt.Sprintf("%s%s%s %s = %q\n", comment("", c.description), name, goName(c.value), name, c.value)
	}
	return source + ")\n\n"
}

// fieldComment says which variants have the field, and what it means to each.
func fieldComment(f *field) string {
	if f.schemas[0].Const != nil && len(f.variants) == 0 {
		return ""
	}
	if len(f.variants) == 0 {
		return comment("", f.schemas[0].Description)
	}
	var meanings []string
	variants := map[string][]string{}
	for i, variant := range f.variants {
		meaning := f.schemas[i].Description
		if f.schemas[i].Const != nil {
			meaning = ""
		}
		if variants[meaning] == nil {
			meanings = append(meanings, meaning)
		}
		if !slices.Contains(variants[meaning], variant) {
			variants[meaning] = append(variants[meaning], variant)
		}
	}
	var source string
	for _, meaning := range meanings {
		source += comment("", "For "+strings.Join(variants[meaning], ", ")+". "+meaning)
	}
	return source
}

// comment wraps text into comment lines.
func comment(start, text string) string {
	if text == "" {
		return ""
	}
	const width = 112
	var lines, line string
	for word := range strings.FieldsSeq(start + " " + text) {
		if len(line)+len(word) > width {
			lines, line = lines+"//"+line+"\n", ""
		}
		line += " " + word
	}
	return lines + "//" + line + "\n"
}
