// Package config groups the readers of the files that users write.
//
//   - board: board.yaml, which says what to build
//   - fleet: fleet.yaml, which says which models work and how much they may spend
//   - yamlfile: the strict YAML reader that both use
package config
