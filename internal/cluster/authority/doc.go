// Package authority issues the certificates that podsim shows to a real API server. Its key never leaves this process.
package authority
