// Package authority issues the certificates that podsim shows for pods, outside hosts and webhook servers.
package authority
