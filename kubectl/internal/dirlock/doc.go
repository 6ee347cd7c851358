// Package dirlock locks a folder for as long as the process lives.
package dirlock
