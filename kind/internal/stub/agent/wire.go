//go:build linux

package main

import (
	"encoding/binary"
	"errors"
	"io"
)

// This is the little of D-Bus's wire format that the bus needs. A library would have to be downloaded wherever the agent is built.

// The kinds of message, and the codes of a header's fields.
const (
	kindReply  = 2
	kindSignal = 4

	fieldPath        = 1
	fieldInterface   = 2
	fieldMember      = 3
	fieldReplySerial = 5
	fieldDestination = 6
	fieldSignature   = 8
	fieldFiles       = 9
)

const (
	// fixedHeader holds the byte order, the kind, flags, the version, and three numbers.
	fixedHeader                            = 16
	bodyLengthAt, serialAt, fieldsLengthAt = 4, 8, 12
	longestCall                            = 1 << 20
	word, doubleWord                       = 4, 8
)

var order = binary.LittleEndian

// call is a method call. Its arguments are left unread.
type call struct {
	raw                 []byte
	serial              uint32
	destination, member string
}

func aligned(n, to int) int { return (n + to - 1) / to * to }

func readCall(r io.Reader) (call, error) {
	raw := make([]byte, fixedHeader)
	if _, err := io.ReadFull(r, raw); err != nil {
		return call{}, err
	}
	fieldsEnd := fixedHeader + int(order.Uint32(raw[fieldsLengthAt:]))
	length := aligned(fieldsEnd, doubleWord) + int(order.Uint32(raw[bodyLengthAt:]))
	if raw[0] != 'l' || length > longestCall {
		return call{}, errors.New("a message is big-endian, or too long")
	}
	raw = append(raw, make([]byte, length-fixedHeader)...)
	if _, err := io.ReadFull(r, raw[fixedHeader:]); err != nil {
		return call{}, err
	}
	texts, err := readFields(raw[fixedHeader:fieldsEnd])
	return call{raw: raw, serial: order.Uint32(raw[serialAt:]), destination: texts[fieldDestination], member: texts[fieldMember]}, err
}

// readFields returns those that are strings. Each field is its code, a signature of one letter, and then its value.
func readFields(fields []byte) (map[byte]string, error) {
	texts := map[byte]string{}
	for len(fields) > word {
		code, kind, value := fields[0], fields[2], fields[word:]
		size := word
		switch {
		case kind == 'g':
			size = 1 + int(value[0]) + 1
		case kind != 'u' && len(value) >= word:
			size += int(order.Uint32(value)) + 1
		}
		if size > len(value) {
			return nil, errors.New("a message's header is cut short")
		}
		if kind == 's' {
			texts[code] = string(value[word : size-1])
		}
		fields = fields[min(len(fields), aligned(word+size, doubleWord)):]
	}
	return texts, nil
}

// message is a reply or a signal.
type message struct {
	kind          byte
	fields        *encoder
	bodySignature string
	body          *encoder
	files         []int
}

func (c call) reply(signature string, body *encoder) message {
	fields := new(encoder).field(fieldReplySerial, "u").uint32(c.serial)
	return message{kind: kindReply, fields: fields, bodySignature: signature, body: body}
}

func signal(path, iface, member, signature string, body *encoder) message {
	fields := new(encoder).field(fieldPath, "o").text(path).field(fieldInterface, "s").text(iface).field(fieldMember, "s").text(member)
	return message{kind: kindSignal, fields: fields, bodySignature: signature, body: body}
}

func (m message) encode(serial uint32) []byte {
	if m.bodySignature != "" {
		m.fields.field(fieldSignature, "g").signature(m.bodySignature)
	}
	if len(m.files) > 0 {
		m.fields.field(fieldFiles, "u").count(len(m.files))
	}
	e := &encoder{bytes: []byte{'l', m.kind, 0, 1}}
	e.count(len(m.body.bytes)).uint32(serial).count(len(m.fields.bytes)).add(m.fields.bytes...)
	return e.pad(doubleWord).add(m.body.bytes...).bytes
}

// encoder appends values, each aligned to its size.
type encoder struct{ bytes []byte }

func (e *encoder) add(bytes ...byte) *encoder {
	e.bytes = append(e.bytes, bytes...)
	return e
}

func (e *encoder) pad(to int) *encoder {
	return e.add(make([]byte, aligned(len(e.bytes), to)-len(e.bytes))...)
}

func (e *encoder) uint32(n uint32) *encoder { return e.pad(word).add(order.AppendUint32(nil, n)...) }
func (e *encoder) uint64(n uint64) *encoder {
	return e.pad(doubleWord).add(order.AppendUint64(nil, n)...)
}
func (e *encoder) count(n int) *encoder   { return e.uint32(uint32(n)) } //nolint:gosec // The bus says little.
func (e *encoder) text(s string) *encoder { return e.count(len(s)).add([]byte(s)...).add(0) }

func (e *encoder) signature(s string) *encoder {
	return e.add(byte(len(s))).add([]byte(s)...).add(0) //nolint:gosec // It is one letter.
}

func (e *encoder) field(code byte, signature string) *encoder {
	return e.pad(doubleWord).add(code).signature(signature)
}
