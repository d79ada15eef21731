# A board for a Rust crate. Copy it to the top of your project, and write your own sprints.
# If the project is not at the top of its repository, add: dir: path/to/project

# The only step with network.
setup: cargo fetch
# bob reads each test's result from the output. One failing target must not keep the others from running.
# In a workspace, add --workspace.
test: cargo test --no-fail-fast

sprints:
  - id: reorder
    goal: Add reorder(have, target), which says how many to order to reach the target. It is never negative.
    # All that the worker may change. Leave room for its tests.
    paths: [src, tests]
    done:
      - run: cargo test reorder
