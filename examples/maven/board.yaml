# A board for a Java project with Maven. Copy it to the top of your project, and write your own sprints.
# If the project is not at the top of its repository, add: dir: path/to/project

# The only step with network. It fetches the plugins and dependencies, and compiles nothing, so it is not repeated
# when the code changes. That needs Surefire's runner named in pom.xml; `bob init` writes a setup that does not.
setup: mvn -B -q test -Dmaven.main.skip -Dmaven.test.skip
# A failing test must not keep later modules from running theirs.
test: mvn -B -o test -Dmaven.test.failure.ignore=true
# From these, bob follows each test by name.
test_report: "**/target/surefire-reports/TEST-*.xml"

sprints:
  - id: reorder
    goal: Add Reorder.amount(have, target), which says how many to order to reach the target. It is never negative.
    # All that the worker may change. Leave room for its tests.
    paths: [src]
    done:
      - run: mvn -B -o test -Dtest=ReorderTest
