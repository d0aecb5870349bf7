package vt

// dispatchEscape runs the escape sequence that ends in final.
func (e *native) dispatchEscape(final byte) {
	switch e.inter {
	case 0:
	case '(', ')', '*', '+':
		e.charsets.designate(e.inter-'(', final)
		return
	default:
		if e.inter == '#' && final == '8' {
			e.alignmentPattern()
		}
		return
	}
	switch final {
	case '[':
		e.beginCSI()
	case ']':
		e.beginString(inOSC)
	case 'P':
		e.beginString(inDCS)
	case 'X', '^', '_':
		e.beginString(inSkipped)
	case '7': // DECSC
		e.saveCursor()
	case '8': // DECRC
		e.restoreCursor()
	case '6': // DECBI
		if e.x == e.left {
			e.shiftColumns(e.left, 1)
		} else {
			e.moveLeft(1)
		}
	case '9': // DECFI
		if e.x == e.right {
			e.shiftColumns(e.left, -1)
		}
		e.moveRight(1)
	case '=', '>': // DECKPAM, DECKPNM
		e.modes.set(modeAppKeypad, final == '=')
	case 'D': // IND
		e.index()
	case 'E': // NEL
		e.index()
		e.carriageReturn()
	case 'H': // HTS
		e.tabs[e.x] = true
	case 'M': // RI
		e.reverseIndex()
	case 'N', 'O': // SS2, SS3
		e.charsets.single = 2 + final - 'N'
	case 'n', 'o': // LS2, LS3
		e.charsets.active = 2 + final - 'n'
	case 'Z': // DECID
		e.reply(primaryAttributes)
	case 'c': // RIS
		e.reset()
	}
}

// dispatchCSI runs a control sequence other than SGR. ahead is what Feed has yet to read.
func (e *native) dispatchCSI(final byte, ahead []byte) {
	if e.colons != 0 {
		return
	}
	if e.private|e.inter != 0 {
		e.dispatchExtended(final, ahead)
		return
	}
	n := e.paramOr(0, 1)
	switch final {
	case 'H', 'f': // CUP, HVP
		e.moveTo(e.paramOr(1, 1)-1, n-1)
	case 'A': // CUU
		e.moveUp(n)
	case 'B': // CUD
		e.moveDown(n)
	case 'C': // CUF
		e.moveRight(n)
	case 'D': // CUB
		e.moveLeft(n)
	case 'E': // CNL
		e.moveDown(n)
		e.carriageReturn()
	case 'F': // CPL
		e.moveUp(n)
		e.carriageReturn()
	case 'G', '`': // CHA, HPA
		e.setColumn(n - 1)
	case 'd': // VPA
		e.setRow(n - 1)
	case 'a': // HPR
		x, _ := e.home()
		e.setColumn(e.x - x + n)
	case 'e': // VPR
		_, y := e.home()
		e.setRow(e.y - y + n)
	case 'I': // CHT
		e.tabForward(n)
	case 'Z': // CBT
		e.tabBack(n)
	case 'g': // TBC
		if e.param(0) == 0 {
			e.tabs[e.x] = false
		} else if n == 3 {
			clear(e.tabs)
		}
	case 'J': // ED
		e.eraseInDisplay(e.param(0))
	case 'K': // EL
		e.eraseInLine(e.param(0))
	case 'X': // ECH
		e.erase(e.lines[e.y], e.x, min(e.x+n, e.cols))
		e.pending = false
	case '@', 'P': // ICH, DCH
		if !e.betweenSides() {
			return
		}
		if e.pending = false; final == '@' {
			e.shiftRight(e.lines[e.y], e.x, e.right+1, n)
		} else {
			e.shiftLeft(e.lines[e.y], e.x, e.right+1, n)
		}
	case 'L', 'M': // IL, DL
		if !e.insideMargins() {
			return
		}
		if e.carriageReturn(); final == 'L' {
			e.scrollDown(e.y, n)
		} else {
			e.scrollUp(e.y, n)
		}
	case 'S': // SU
		e.scrollOff(n)
	case 'T': // SD; with more parameters it is xterm's highlight tracking
		if e.count == 1 {
			e.scrollDown(e.top, n)
		}
	case 'b': // REP
		e.repeat(n)
	case 'r': // DECSTBM
		e.setMargins(&e.top, &e.bottom, e.rows)
	case 's': // DECSLRM, or SCOSC
		if e.is(modeSideMargins) {
			e.setMargins(&e.left, &e.right, e.cols)
		} else {
			e.saveCursor()
		}
	case 'u': // SCORC
		e.restoreCursor()
	case 'h', 'l': // SM, RM
		for _, number := range e.params[:e.count] {
			e.modes.set(ansiMode(int(number)), final == 'h')
		}
	case 'c': // DA1
		if e.param(0) == 0 {
			e.reply(primaryAttributes)
		}
	case 'n': // DSR
		e.reportStatus()
	case 't': // XTWINOPS
		e.windowOperation()
	}
}

// dispatchExtended runs a control sequence that has a private marker or an intermediate byte.
func (e *native) dispatchExtended(final byte, ahead []byte) {
	name := make([]byte, 0, 3)
	for _, b := range [...]byte{e.private, e.inter, final} {
		if b != 0 {
			name = append(name, b)
		}
	}
	switch string(name) {
	case "?h", "?l": // DECSET, DECRST
		for _, number := range e.params[:e.count] {
			e.setMode(int(number), final == 'h', ahead)
		}
	case "?s": // XTSAVE
		for _, number := range e.params[:e.count] {
			e.saveMode(int(number))
		}
	case "?r": // XTRESTORE
		for _, number := range e.params[:e.count] {
			e.restoreMode(int(number))
		}
	case "?J": // DECSED
		e.eraseInDisplay(e.param(0))
	case "?K": // DECSEL
		e.eraseInLine(e.param(0))
	case `"q`: // DECSCA
		e.protected = e.param(0) == 1
		e.loadPen()
	case " q": // DECSCUSR
		e.cursorShape = e.param(0)
	case "!p": // DECSTR
		e.softReset()
	case "?W": // DECST8C
		if e.param(0) == 5 {
			e.tabs = e.tabs[:0]
			e.extendTabs()
		}
	case " @": // SL
		e.shiftColumns(e.left, -e.paramOr(0, 1))
	case " A": // SR
		e.shiftColumns(e.left, e.paramOr(0, 1))
	case "'}": // DECIC
		e.shiftColumns(e.x, e.paramOr(0, 1))
	case "'~": // DECDC
		e.shiftColumns(e.x, -e.paramOr(0, 1))
	case ">m": // XTMODKEYS
		if e.param(0) == 4 || !e.started {
			e.input.ModifyOtherKeys = min(e.param(1), 2)
		}
	case ">n":
		if e.param(0) == 4 {
			e.input.ModifyOtherKeys = 0
		}
	case ">u":
		e.pushKitty(e.param(0))
	case "<u":
		e.kitty = e.kitty[:max(0, len(e.kitty)-e.paramOr(0, 1))]
	case "=u":
		e.changeKitty(e.param(0), e.paramOr(1, 1))
	case "?u":
		if !e.started { // the reply has this form too, with a number
			e.replyf("\x1b[?%du", e.kittyFlags())
		}
	case "?m": // XTQMODKEYS
		if e.param(0) == 4 {
			e.replyf("\x1b[>4;%dm", e.input.ModifyOtherKeys)
		}
	case "$p", "?$p": // DECRQM
		e.reportMode()
	case "?n": // DSR
		e.reportStatus()
	case ">c": // DA2
		// Only a bare request: the reply has this form too, and may be echoed back.
		if e.count == 1 && e.param(0) == 0 {
			e.reply(secondaryAttributes)
		}
	case "=c": // DA3
		e.reply(tertiaryAttributes)
	case ">q": // XTVERSION
		e.reply(versionReport)
	}
}
