// Package config groups the readers of the files that users write.
//
//   - board: board.yaml, which says what to build
//   - project: bob.yaml, which says how the project is built and tested
//   - fleet: fleet.yaml, which says which models work and how much they may spend
//   - yamlfile: the strict YAML reader that they all use
package config
