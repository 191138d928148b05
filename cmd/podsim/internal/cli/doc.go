// Package cli is the podsim command: its flags, and the wiring behind them.
package cli
