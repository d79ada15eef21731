# A board for a Go module. Copy it to the top of your project, and write your own sprints.
# If the project is not at the top of its repository, add: dir: path/to/project

# The only step with network.
setup: go mod download
# With -json, bob follows each test by name.
test: go test -json ./...

sprints:
  - id: reorder
    goal: Add Reorder(have, target), which says how many to order to reach the target. It is never negative.
    # All that the worker may change. Leave room for its tests.
    paths: ["*.go"]
    done:
      - run: go test -run Reorder .
