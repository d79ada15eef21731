// Package base groups the small packages that all others may use. They import no other group.
//
//   - llm: the Model interface, and its requests and replies
//   - proc: starts child processes, and makes sure that they end
//   - text: decodes, encodes, escapes, clips and quotes text
//   - usage: the error for a request that is wrong in itself, such as a bad flag
//   - wait: sleeps, and reads Retry-After headers
//   - testkit: helpers for tests
package base
