package main

import (
	"cmp"
	"path"
	"slices"
)

// shape is all that some schemas allow, together. Go has no unions, so one struct has the fields of every variant.
type shape struct {
	// name is that of the first definition referred to.
	name        string
	description string
	types       []string
	nullable    bool
	zeroIsValid bool
	maximum     float64
	constants   []constant
	fields      []*field
	// elements are the items of an array or the values of a map.
	elements []*schema
}

type constant struct{ value, description string }

type field struct {
	key      string
	schemas  []*schema
	required bool
	// variants are the tags of the variants that have the field, if not all do.
	variants []string
}

func (g *generator) shapeOf(schemas []*schema) *shape {
	result := &shape{}
	for _, s := range schemas {
		g.merge(result, s, "")
	}
	return result
}

func (g *generator) merge(into *shape, s *schema, variant string) {
	outer := variant
	for _, p := range s.Properties {
		if tag, ok := p.schema.Const.(string); ok {
			// What is said of a variant is said of its tag.
			p.schema.Description = cmp.Or(p.schema.Description, s.Description)
			variant = tag
		}
	}
	if s.Ref != "" {
		definition := g.definitions[path.Base(s.Ref)]
		into.name = cmp.Or(into.name, path.Base(s.Ref))
		into.description = cmp.Or(into.description, definition.Description)
		g.merge(into, definition, variant)
	}
	for _, name := range s.Type {
		if name == "null" {
			into.nullable = true
		} else if !slices.Contains(into.types, name) {
			into.types = append(into.types, name)
		}
		into.zeroIsValid = into.zeroIsValid || name == "boolean" || name == "integer" && s.Minimum <= 0
	}
	into.maximum = max(into.maximum, s.Maximum)
	if value, ok := s.Const.(string); ok {
		into.addConstant(value, s.Description)
	}
	for _, value := range s.Enum {
		if value, ok := value.(string); ok {
			into.addConstant(value, "")
		}
	}
	if element := cmp.Or(s.Items, s.AdditionalProperties); element != nil {
		into.elements = append(into.elements, element)
	}

	for _, p := range s.Properties {
		f := into.field(p.key)
		f.schemas = append(f.schemas, p.schema)
		owner := variant
		if p.schema.Const != nil {
			owner = outer
		}
		if owner != "" {
			f.variants = append(f.variants, owner)
		} else if slices.Contains(s.Required, p.key) {
			f.required = true
		}
	}
	for _, part := range s.parts() {
		g.merge(into, part, variant)
	}
}

func (s *shape) addConstant(value, description string) {
	at := slices.IndexFunc(s.constants, func(c constant) bool { return c.value == value })
	if at < 0 {
		s.constants = append(s.constants, constant{value, description})
	} else {
		s.constants[at].description = cmp.Or(s.constants[at].description, description)
	}
}

func (s *shape) field(key string) *field {
	for _, f := range s.fields {
		if f.key == key {
			return f
		}
	}
	s.fields = append(s.fields, &field{key: key})
	return s.fields[len(s.fields)-1]
}
