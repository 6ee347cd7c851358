package main

import (
	"bytes"
	"encoding/json"
	"slices"
)

// schema is the part of JSON Schema that the engine uses.
type schema struct {
	Ref                  string             `json:"$ref"`
	Definitions          map[string]*schema `json:"$defs"`
	Description          string
	Type                 types
	Const                any
	Enum                 []any
	Minimum, Maximum     float64
	Items                *schema
	Properties           properties
	AdditionalProperties *schema
	Required             []string
	OneOf, AnyOf, AllOf  []*schema
	Then                 *schema
}

// UnmarshalJSON also takes `true` and `false`, which say nothing of the type.
func (s *schema) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return nil
	}
	type plain schema
	return json.Unmarshal(data, (*plain)(s))
}

func (s *schema) parts() []*schema {
	parts := slices.Concat(s.AllOf, s.OneOf, s.AnyOf)
	if s.Then != nil {
		parts = append(parts, s.Then)
	}
	return parts
}

// types is one name or a list of them.
type types []string

func (t *types) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(t))
}

// properties keeps the schema's order.
type properties []property

type property struct {
	key    string
	schema *schema
}

func (p *properties) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var key json.Token
		var value schema
		if key, err = decoder.Token(); err == nil {
			err = decoder.Decode(&value)
			*p = append(*p, property{key.(string), &value})
		}
	}
	return err
}
