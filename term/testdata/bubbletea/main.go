// Command bubbletea is a list with a text field. Bubble Tea draws from a ticker, and not in answer to a key.
package main

import (
	"fmt"
	"log"

	tea "charm.land/bubbletea/v2"
)

type model struct {
	selected int
	typed    string
}

func (m model) Init() tea.Cmd { return nil }

func (m model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		switch key.String() {
		case "down":
			m.selected = (m.selected + 1) % 10
		case "up":
			m.selected = (m.selected + 9) % 10
		default:
			m.typed += key.String()
			m.typed = m.typed[max(len(m.typed)-40, 0):]
		}
	}
	return m, nil
}

func (m model) View() tea.View {
	view := "> " + m.typed + "\n"
	for i := range 10 {
		mark := " "
		if i == m.selected {
			mark = "*"
		}
		view += fmt.Sprintf("%s item %d\n", mark, i)
	}
	v := tea.NewView(view)
	v.AltScreen = true
	return v
}

func main() {
	if _, err := tea.NewProgram(model{}).Run(); err != nil {
		log.Fatal(err)
	}
}
