package session

import "reflect"

// Steps lists them all. The first four have the names, arguments and results of ghostty-mcp's tools.
func Steps() []Step {
	type preset = map[string]any
	return []Step{
		readOnly(declare("list_sessions", "List the terminal sessions.", listSessions)),
		declare("create_session", "Start a shell, or a program, on a new terminal. Returns its screen.", createSession,
			Command{Name: "start", Operands: "[-- COMMAND]", Help: "start a program, by default $SHELL, in a new session", fields: "argv", defaults: preset{"timeout": 2}}),
		declare("send_keys", "Type literal text, and return the screen once the program has reacted.", sendKeys,
			Command{Name: "line", Operands: "TEXT", Help: "type text, and press Enter", fields: "text", defaults: preset{"press_enter": true}, adjust: dropLastNewline},
			Command{Name: "type", Operands: "TEXT", Help: "type text", fields: "text"},
			Command{Name: "paste", Operands: "TEXT", Help: "paste text, which editors do not indent", fields: "text", defaults: preset{"paste": true}}),
		readOnly(declare("read_from_session", "Read the last lines of scrollback and screen, or only the new ones.", readFromSession)),
		declare("press_keys", "Press keys in turn, and return the screen once the program has reacted.", pressKeys,
			Command{Name: "key", Operands: "CHORD...", Help: "press keys, such as enter, down, f5 or ctrl+c", fields: "keys"}),
		declare("send_secret", "Answer a password prompt, and press Enter. The secret is hidden from all later replies.", sendSecret,
			Command{Name: "secret", Operands: "[-]", Help: "answer a password prompt from --env or standard input", fields: "text", adjust: readSecret}),
		declare("click", "Click on text or on a cell, and return the screen. The program must have the mouse on.", click,
			Command{Name: "click", Operands: "[TEXT]", Help: "click on text, or on --row and --col", fields: "text"}),
		declare("resize", "Resize the terminal, and return the screen.", resize,
			Command{Name: "resize", Operands: "COLS ROWS", Help: "change the size of the screen", fields: "cols rows"}),
		readOnly(declare("read_screen", "Return the screen now, with the cursor, the selected text and whether the program waits for input.", readScreen,
			Command{Name: "screen", Help: "print the screen, also after the program has ended"})),
		readOnly(declare("wait_for", "Wait for text on the screen or, without text, until the program wants input or exits.", waitFor,
			Command{Name: "wait", Operands: "[TEXT]", Help: "wait for text, or until the program wants input or ends", fields: "text"})),
		readOnly(declare("screenshot", "Return the screen as a PNG, for when colour or layout matters.", screenshot)),
		declare("run_lua", luaHelp, runLua,
			Command{Name: "eval", Operands: "CODE", Help: "run Lua, in which t is the session's terminal", fields: "code"}),
		declare("export_script", "Return what was done in a session as a Lua script, which `skhost FILE` replays.", exportScript,
			Command{Name: "export", Operands: "[FILE]", Help: "print the steps so far as a script, or write it to a new file", fields: "path"}),
		declare(Stop, "End a session's program and all that it started.", closeSession,
			Command{Name: "stop", Help: "end a session, its program and all that it started", Extra: []Option{{Name: "all", Kind: reflect.Bool, Help: "Stop every session that skhost start made"}}}),
	}
}

// Stop is the name of the step that ends a session.
const Stop = "close_session"
