// Package verbs defines each verb of a scenario once, in a file of its own.
//
// The file holds the verb's arguments and a call of define, which adds a row to the table. The row says how the verb is
// written, checked, played, undone, drawn and simplified, and where it is available. Files, the schema, validation, the
// runner, exploration, soak, import and the judge all read the table, through [All], [Of], [Faults] and [EffectOf].
//
// To add a verb, copy exit.go. Only name, help and play are required. A field in [Step] is optional: it lets users
// write the verb in Go as well as in YAML.
package verbs
