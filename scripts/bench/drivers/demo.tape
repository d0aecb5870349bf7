# The steps and pauses of demo.lua, in a window of about 100x30.
Output demo.gif
Set Shell bash
Set FontFamily "DejaVu Sans Mono"
Set FontSize 16
Set Width 1120
Set Height 600
Set Padding 8
Set TypingSpeed 50ms
Sleep 1s
Type "vim -n --clean -c 'set number ttimeoutlen=5' $FILE" Sleep 300ms Enter Sleep 1s
Type "/func" Sleep 300ms Enter Sleep 1s
Ctrl+F Sleep 1s
Type "zt" Sleep 1s
Type "o// This line was typed by a script, and so is the next." Sleep 300ms Enter Sleep 1s
Type "It takes a moment to make, and half a minute to watch." Sleep 300ms Enter Sleep 1s
Type "No browser was started, and nothing slept while it was being made." Sleep 300ms Escape Sleep 1s
Type "V" Sleep 300ms Up Sleep 1s
Type "d" Sleep 1s
Type "u" Sleep 1s
Type ":%s/Screen/Picture/g" Sleep 300ms Enter Sleep 1s
Type ":split" Sleep 300ms Enter Sleep 1s
Type "G" Sleep 1s
Type ":qa!" Sleep 300ms Enter Sleep 1s
Type "echo That is all" Sleep 300ms Enter Sleep 2s
