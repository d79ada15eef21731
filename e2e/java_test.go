package e2e

import (
	"os"
	"testing"

	"bob/internal/record/journal"
	"bob/internal/run/gate/gatetest"
)

func TestJavaMutants(t *testing.T) {
	t.Parallel()
	t.Run("a test that checks the result catches one", func(t *testing.T) {
		c := mavenCase(t, "assertEquals(3, Reorder.amount(2, 5));")
		c.Says = "the tests caught"
		runMavenCase(t, c)
	})
	t.Run("a test that compares a result with itself is refused", func(t *testing.T) {
		c := mavenCase(t, "assertEquals(Reorder.amount(2, 5), Reorder.amount(2, 5));")
		c.Gate = journal.GateMutants
		c.Says = "the tests assert nothing about the code"
		runMavenCase(t, c)
	})
}

func runMavenCase(t *testing.T, c gatetest.Case) {
	w := newWorld(t)
	w.reachRegistries()
	w.runGateCase(c)
}

// mavenCase returns work that adds a class to the Maven example, and a test of it with one assertion.
func mavenCase(t *testing.T, assertion string) gatetest.Case {
	base := files{}
	names := []string{"pom.xml", ".mvn/jvm.config", "src/main/java/stock/Stock.java", "src/test/java/stock/StockTest.java"}
	for _, name := range names {
		content, err := os.ReadFile("../examples/maven/" + name)
		if err != nil {
			t.Fatal(err)
		}
		base[name] = string(content)
	}
	work := files{
		"src/main/java/stock/Reorder.java": `package stock;

public final class Reorder {
    public static int amount(int have, int target) {
        return target - have;
    }
}
`,
		"src/test/java/stock/ReorderTest.java": `package stock;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class ReorderTest {
    @Test
    public void reachesTheTarget() {
        ` + assertion + `
    }
}
`,
	}
	return gatetest.Case{
		Needs: []string{"mvn", "javac"},
		Board: doc{
			"setup":       "mvn -B -q test -Dmaven.main.skip -Dmaven.test.skip",
			"test":        "mvn -B -o test -Dmaven.test.failure.ignore=true",
			"test_report": "**/target/surefire-reports/TEST-*.xml",
		},
		Sprint: sprint("alpha", doc{"paths": "src", "done": []doc{{"run": "true"}}}),
		Base:   base,
		Work:   merged(base, work),
	}
}
