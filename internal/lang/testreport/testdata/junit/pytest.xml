<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="2" failures="1" skipped="3" tests="10" time="0.081" timestamp="2026-12-25T20:23:05.253977+00:00"><testcase classname="" name="test_broken" time="0.000"><error message="collection failure">ImportError while importing test module '/src/py/test_broken.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/usr/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
test_broken.py:1: in &lt;module&gt;
    import absent
E   ModuleNotFoundError: No module named 'absent'</error></testcase><testcase classname="" name="test_off" time="0.000"><skipped message="collection skipped">('/src/py/test_off.py', 2, 'Skipped: whole file')</skipped></testcase><testcase classname="test_a" name="test_ok" time="0.001" /><testcase classname="test_a" name="test_bad" time="0.001"><failure message="assert 1 == 2">&gt;   def test_bad(): assert 1 == 2
                    ^^^^^^^^^^^^^
E   assert 1 == 2

test_a.py:3: AssertionError</failure></testcase><testcase classname="test_a" name="test_skip" time="0.000"><skipped type="pytest.skip" message="later">/src/py/test_a.py:4: later</skipped></testcase><testcase classname="test_a" name="test_xfail" time="0.000"><skipped type="pytest.xfail" message="" /></testcase><testcase classname="test_a" name="test_x[1-2]" time="0.001" /><testcase classname="test_a" name="test_x[a/b.c]" time="0.000" /><testcase classname="test_a" name="test_teardown" time="0.000"><error message="failed on teardown with &quot;OSError: teardown&quot;">@pytest.fixture
    def leaky():
        yield
&gt;       raise OSError("teardown")
E       OSError: teardown

test_a.py:13: OSError</error></testcase><testcase classname="test_a.TestK" name="test_method" time="0.000" /></testsuite></testsuites>