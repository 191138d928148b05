// Hunt explores each mutant that its build overlay holds, runs the scenario that the mutant names,
// and prints a table of what caught it. It fails if too many get away. See docs/mutants.md.
package main
