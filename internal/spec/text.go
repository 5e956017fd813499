package spec

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// toUTF8 undoes what editors and shells do to a file: a byte-order mark, and
// the UTF-16 that Windows PowerShell writes. For what is still not text, it
// returns the first bad line.
func toUTF8(data []byte) (text []byte, badLine int) {
	if order, ok := utf16Order(data); ok {
		// The decoder replaces what it cannot read, and so never fails.
		data, _ = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data)
	}
	// Files joined with cat have a mark at the start of each part.
	data = bytes.TrimLeft(data, "\ufeff")
	data = bytes.ReplaceAll(data, []byte("\n\ufeff"), []byte("\n"))
	// Lines are counted by \n from here on, and YAML also ends one at a lone \r.
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))

	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) || bytes.ContainsFunc(line, isBinary) {
			return nil, number
		}
	}
	return data, 0
}

func isBinary(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n'
}

// utf16Order recognises UTF-16 by its mark, or by the zero half of a first
// character in ASCII.
func utf16Order(data []byte) (unicode.Endianness, bool) {
	switch {
	case len(data) < 2:
		return unicode.BigEndian, false
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return unicode.LittleEndian, true
	}
	return unicode.BigEndian, data[0] == 0xfe && data[1] == 0xff || data[0] == 0 && data[1] != 0
}
