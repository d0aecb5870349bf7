package render

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skhost/skhost/term/vt"
)

// element is a start tag with the text that directly follows it.
type element struct {
	name, text string
	attrs      map[string]string
}

// parse reads strict XML, which our HTML fragment is too, and returns its elements and all its text.
func parse(t *testing.T, doc string) (elements []element, text string) {
	t.Helper()
	var all strings.Builder
	opened := false
	for d := xml.NewDecoder(strings.NewReader(doc)); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return elements, all.String()
		} else if err != nil {
			t.Fatalf("%v in\n%s", err, doc)
		}
		switch token := token.(type) {
		case xml.StartElement:
			e := element{name: token.Name.Local, attrs: map[string]string{}}
			for _, a := range token.Attr {
				e.attrs[a.Name.Local] = a.Value
			}
			elements = append(elements, e)
		case xml.CharData:
			all.Write(token)
			if opened {
				elements[len(elements)-1].text = string(token)
			}
		}
		_, opened = token.(xml.StartElement)
	}
}

func TestHTMLHoldsTheScreensText(t *testing.T) {
	for name, s := range referenceScreens(t) {
		_, text := parse(t, HTML(s))
		lines := strings.Split(text, "\n")[1:]
		for i := range lines {
			lines[i] = strings.TrimRight(lines[i], " ")
		}
		if !slices.Equal(lines, s.Lines()) {
			t.Errorf("%s:\n%s\nwant\n%s", name, text, s.Text())
		}
	}
}

func TestSVGTextKeepsItsColumns(t *testing.T) {
	checked := 0
	for name, s := range referenceScreens(t) {
		elements, _ := parse(t, SVG(s))
		for _, e := range elements {
			if e.name != "text" {
				continue
			}
			x, _ := strconv.Atoi(e.attrs["x"])
			y, _ := strconv.Atoi(e.attrs["y"])
			length, _ := strconv.Atoi(e.attrs["textLength"])
			row, col := (y-margin)/cellHeight+1, (x-margin)/cellWidth+1
			if s.Cell(row, col).Width == 0 {
				col-- // a wide character is placed by its middle
			}
			want := s.Cell(row, col).Text
			if length > 0 {
				want = s.Crop(vt.Region{Row: row, Col: col, Rows: 1, Cols: length / cellWidth}).Text()
			}
			if checked++; e.text != want {
				t.Fatalf("%s: %q is drawn at %d,%d, where the screen has %q", name, e.text, row, col, want)
			}
		}
	}
	if checked < 1000 {
		t.Errorf("only %d pieces of text", checked)
	}
}

func TestOutputStaysText(t *testing.T) {
	const hostile = `</script></pre></text><script>alert("x")</script>]]><!-- &lt; '`
	const link = `https://example.com/"><script>?a=1&b=' onclick='x`
	s := *screenOf(t, 80, 4, hideCursor+hostile+"\r\n\uffff\x01\x7f"+
		"\x1b]8;;javascript:alert(1)\aone\x1b]8;; JavaScript:x//http:\atwo\x1b]8;;data:text/html,x\athree\x1b]8;;"+link+"\afour")
	s.Title = "</title>" + hostile + "\x00\x1b\xff\ufffe"
	for name, doc := range map[string]string{"HTML": HTML(&s), "SVG": SVG(&s)} {
		elements, text := parse(t, doc)
		if !strings.Contains(text, hostile) || !strings.Contains(text, "three") {
			t.Errorf("%s lost text: %q", name, text)
		}
		var links []string
		for _, e := range elements {
			if !slices.Contains(strings.Fields("pre span a svg title defs g rect text"), e.name) || e.attrs["onclick"] != "" {
				t.Errorf("%s has %+v", name, e)
			}
			if e.name == "a" {
				links = append(links, e.attrs["href"])
			}
		}
		if !slices.Equal(links, []string{link}) {
			t.Errorf("%s links to %q", name, links)
		}
	}
	if doc := still(&s).page(&s); strings.Contains(doc, "<script") || strings.Count(doc, "</title>") != 1 || strings.ContainsAny(doc, "\x00\x1b") {
		t.Errorf("the page is %q", doc)
	}
}

func TestHTMLStyles(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b[38;2;1;2;3mx":     "color:#010203",
		"\x1b[48;5;196mx":       "background:#ff0000",
		"\x1b[7mx":              "background:" + defaultFg.String(),
		"\x1b[8mx":              "color:" + defaultBg.String(),
		"\x1b[1;3mx":            "font-weight:bold;font-style:italic",
		"\x1b[4:3;9;58;5;244mx": "text-decoration:underline line-through wavy #808080",
		"世":                     "width:2ch",
		"\x1b[?25hx\x1b[H":      "background:" + defaultFg.String(),
		"\ue0b0":                "clip-path:polygon(0% 0%,100% 50%,0% 100%)",
	} {
		elements, _ := parse(t, HTML(screenOf(t, 4, 1, hideCursor+output)))
		if len(elements) != 2 || !strings.Contains(elements[1].attrs["style"], want) {
			t.Errorf("%q gives %+v, want %s", output, elements[1:], want)
		}
	}
}

// A decoration does not reach into an inline block by itself.
func TestHTMLUnderlineRunsUnderLines(t *testing.T) {
	elements, _ := parse(t, HTML(screenOf(t, 4, 1, hideCursor+"\x1b[4m─")))
	if box := elements[len(elements)-1]; box.text != "─" || !strings.Contains(box.attrs["style"], "text-decoration:inherit") {
		t.Errorf("got %+v", elements)
	}
}
