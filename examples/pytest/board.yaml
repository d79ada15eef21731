# A board for a Python project with pytest. Copy it to the top of your project, and write your own sprints.
# If the project is not at the top of its repository, add: dir: path/to/project

# The only step with network. A clean checkout has no virtual environment, so make one.
# If the project must itself be installed, add `-e .`: without -e, each change to the code means a new install.
setup: |
  python3 -m venv .venv
  .venv/bin/python -m pip install -q -r requirements-dev.txt
# One file that does not import must not keep the other tests from running.
test: .venv/bin/python -m pytest --continue-on-collection-errors --junitxml=junit.xml
# From this, bob follows each test by name. It is never committed.
test_report: junit.xml

sprints:
  - id: reorder
    goal: Add stock.reorder(have, target), which says how many to order to reach the target. It is never negative.
    # All that the worker may change. Leave room for its tests.
    paths: [src, tests]
    done:
      - run: .venv/bin/python -m pytest -k reorder
