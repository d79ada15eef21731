// Package model groups the code that calls models. Every call passes through the same wrappers of llm.Model,
// in the order route, retry, budget, provider.
//
//   - route: picks a model for a role, retries, and falls back to the next model
//   - budget: reserves the cost of a call, and enforces the caps
//   - provider: the vendors' wire protocols and programs
//   - fake: a loopback server with scripted replies, for tests and the demo
package model
