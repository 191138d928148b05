package incident

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
)

// A jsonValue is file[start:end], which is valid JSON.
type jsonValue struct {
	file       []byte
	start, end int
}

// A jsonStream is a decoder that knows where in the file its values are.
type jsonStream struct {
	*json.Decoder
	jsonValue
}

func (v jsonValue) stream() jsonStream {
	return jsonStream{json.NewDecoder(bytes.NewReader(v.file[v.start:v.end])), v}
}

func (s jsonStream) next() (jsonValue, error) {
	var raw json.RawMessage
	err := s.Decode(&raw)
	end := s.start + int(s.InputOffset())
	return jsonValue{s.file, end - len(raw), end}, err
}

func eachJSON(file []byte, start, end int, visit func(value) error) error {
	s := jsonValue{file, start, end}.stream()
	for {
		v, err := s.next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return &lineError{lineAt(file, len(bytes.TrimRight(file[:end], " \t\n"))), "not valid JSON: it is cut short"}
		case err != nil:
			// A decoder's own offsets leave out what it has skipped.
			if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(file[v.end:end], new(json.RawMessage))); ok {
				v.end += int(syntax.Offset) - 1
			}
			return &lineError{lineAt(file, v.end), "not valid JSON: " + err.Error()}
		}
		if err := visit(v); err != nil {
			return err
		}
	}
}

func (v jsonValue) line() int { return lineAt(v.file, v.start) }

func (v jsonValue) shape() shape {
	switch v.file[v.start] {
	case '{':
		return object
	case '[':
		return array
	case 'n':
		return null
	}
	return scalar
}

func (v jsonValue) fields(names ...string) (map[string]value, error) {
	s, fields := v.stream(), map[string]value{}
	_, err := s.Token()
	for err == nil && s.More() {
		var key json.Token
		var field jsonValue
		if key, err = s.Token(); err == nil {
			field, err = s.next()
		}
		if name, _ := key.(string); slices.Contains(names, name) {
			fields[name] = field
		}
	}
	return fields, err
}

func (v jsonValue) eachItem(visit func(value) error) error {
	s := v.stream()
	_, err := s.Token()
	for err == nil && s.More() {
		var item jsonValue
		if item, err = s.next(); err == nil {
			err = visit(item)
		}
	}
	return err
}

func (v jsonValue) decode(into any) error {
	if v.end-v.start > maxPodBytes {
		return tooLarge(v)
	}
	err := json.Unmarshal(v.file[v.start:v.end], into)
	if err == nil {
		return nil
	}
	at := v.start
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		at += int(wrong.Offset)
	}
	return mismatch(v.file, lineAt(v.file, at), err)
}
