// A full-screen Bubble Tea app with a huh form: pick a service, log in, and watch it deploy. The password is hunter2.
package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/spinner"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"
)

var (
	selected = lipgloss.NewStyle().Foreground(lipgloss.Cyan)
	success  = lipgloss.NewStyle().Foreground(lipgloss.Green)
	failure  = lipgloss.NewStyle().Foreground(lipgloss.Red)
	box      = lipgloss.NewStyle().Border(lipgloss.RoundedBorder()).Width(24)
)

type page int

const (
	menu page = iota
	login
	deploying
	result
)

type deployed struct{}

type model struct {
	page    page
	size    tea.WindowSizeMsg
	index   int
	filter  textinput.Model
	form    *huh.Form
	spinner spinner.Model
}

func (m *model) shown() []string {
	return slices.DeleteFunc([]string{"api", "billing", "gateway", "search", "worker"},
		func(name string) bool { return !strings.Contains(name, m.filter.Value()) })
}

func (m *model) Init() tea.Cmd { return nil }

func (m *model) Update(msg tea.Msg) (_ tea.Model, cmd tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.size = msg
	case deployed:
		m.page = result
	case tea.KeyPressMsg:
		if key := msg.String(); key == "ctrl+c" || key == "q" && m.page != login && !m.filter.Focused() {
			return m, tea.Quit
		}
	}
	switch m.page {
	case menu:
		cmd = m.updateMenu(msg)
	case login:
		if _, cmd = m.form.Update(msg); m.form.State == huh.StateCompleted {
			m.page = deploying
			cmd = tea.Batch(m.spinner.Tick, tea.Tick(500*time.Millisecond, func(time.Time) tea.Msg { return deployed{} }))
		}
	case deploying:
		m.spinner, cmd = m.spinner.Update(msg)
	}
	return m, cmd
}

func (m *model) updateMenu(msg tea.Msg) (cmd tea.Cmd) {
	if click, ok := msg.(tea.MouseClickMsg); ok && click.Y >= 2 && click.Y-2 < len(m.shown()) {
		m.index = click.Y - 2
	}
	key, ok := msg.(tea.KeyPressMsg)
	switch {
	case key.Code == tea.KeyDown:
		m.index = max(min(m.index+1, len(m.shown())-1), 0)
	case key.Code == tea.KeyUp:
		m.index = max(m.index-1, 0)
	case key.Code == tea.KeyEnter && len(m.shown()) > 0:
		m.filter.Blur()
		m.page = login
		return m.form.Init()
	case key.Text == "/":
		return m.filter.Focus()
	case ok && m.filter.Focused():
		m.index = 0
		fallthrough
	default:
		m.filter, cmd = m.filter.Update(msg)
	}
	return cmd
}

func (m *model) View() tea.View {
	view := tea.NewView(fmt.Sprintf("%s\n%dx%d, q quits", m.body(), m.size.Width, m.size.Height))
	view.AltScreen, view.MouseMode, view.WindowTitle = true, tea.MouseModeCellMotion, "Deploy"
	return view
}

func (m *model) body() string {
	switch {
	case m.page == login:
		return m.form.View()
	case m.page == deploying:
		return m.spinner.View() + " Deploying " + m.shown()[m.index]
	case m.page == result && m.form.GetString("password") != "hunter2":
		return failure.Render("Access denied")
	case m.page == result:
		return success.Render("Deployed " + m.shown()[m.index] + " as " + m.form.GetString("user"))
	}
	rows := []string{"Services"}
	for i, name := range m.shown() {
		if i == m.index {
			rows = append(rows, selected.Render("> "+name))
		} else {
			rows = append(rows, "  "+name)
		}
	}
	list := box.Render(strings.Join(rows, "\n"))
	if m.filter.Focused() {
		list += "\n" + m.filter.View()
	}
	return list
}

func main() {
	m := &model{filter: textinput.New(), spinner: spinner.New(spinner.WithSpinner(spinner.MiniDot)), form: huh.NewForm(huh.NewGroup(
		huh.NewInput().Key("user").Title("User"),
		huh.NewInput().Key("password").Title("Password").EchoMode(huh.EchoModePassword),
	))}
	m.filter.Prompt = "Filter: "
	if _, err := tea.NewProgram(m).Run(); err != nil {
		log.Fatal(err)
	}
}
