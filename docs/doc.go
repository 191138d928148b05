// Package docs has no code of its own. Its tests run the manual: README.md and every page below this folder.
//
// The language of a fenced block, and the words after it, say how the block is checked:
//
//	sh               It is run by "sh -e", with podsim on the PATH. A page's blocks run in order, in
//	                 a temporary folder that holds a copy of docs, controller and scenarios/catalog.
//	sh exit=1        The same, and it must end with that status.
//	sh suite=NAME    It is too heavy to run here, and the make target or Go test NAME covers it. Its
//	                 make targets, relative paths, podsim commands and flags must exist.
//	sh slow          It compiles an operator. From here on, the page is followed only by "make test-init".
//	text output      Its lines must be in the last sh block's output, in order. Numbers may differ,
//	                 and "..." stands for anything.
//	text             It is a picture, and is not checked.
//	yaml             A scenario must pass. A target, or a part of either, must lint.
//	ANY file=PATH    It is written there for later blocks. Scenarios and targets must lint.
//
// Any other block, and YAML that is not podsim's, must be an excerpt of a file in the repository.
// Indentation may differ, and a line of "...", in a comment or not, stands for any lines.
package docs
