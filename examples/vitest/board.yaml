# A board for a TypeScript project with Vitest. Copy it to the top of your project, and write your own sprints.
# If the project is not at the top of its repository, add: dir: path/to/project

# The only step with network. If you commit a lock file, drop --no-package-lock.
# Unlike `npm ci`, this also brings in a dependency that a worker adds.
setup: npm install --prefer-offline --no-package-lock
test: node_modules/.bin/vitest run --reporter=default --reporter=junit --outputFile.junit=junit.xml
# From this, bob follows each test by name. It is never committed.
test_report: junit.xml

sprints:
  - id: reorder
    goal: Add reorder(have, target), which says how many to order to reach the target. It is never negative.
    # All that the worker may change. Leave room for its tests.
    paths: [src, test]
    done:
      - run: node_modules/.bin/vitest run reorder
