<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="10" skipped="0" tests="11" time="0.075" timestamp="2026-12-25T22:19:40.433882+00:00" hostname="host"><testcase classname="test_a" name="test_check" time="0.001"><failure message="assert 1 == 2">&gt;   def test_check(): assert 1 == 2
                      ^^^^^^^^^^^^^
E   assert 1 == 2

test_a.py:2: AssertionError</failure></testcase><testcase classname="test_a" name="test_check_message" time="0.001"><failure message="AssertionError: TypeError: no&#10;assert 1 == 2">&gt;   def test_check_message(): assert 1 == 2, "TypeError: no"
                              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
E   AssertionError: TypeError: no
E   assert 1 == 2

test_a.py:3: AssertionError</failure></testcase><testcase classname="test_a" name="test_check_raises" time="0.000"><failure message="Failed: DID NOT RAISE ValueError">def test_check_raises():
&gt;       with pytest.raises(ValueError): pass
E       Failed: DID NOT RAISE ValueError

test_a.py:5: Failed</failure></testcase><testcase classname="test_a" name="test_check_match" time="0.000"><failure message="AssertionError: Regex pattern did not match.&#10;  Expected regex: 'a'&#10;  Actual message: 'b'">def test_check_match():
&gt;       with pytest.raises(ValueError, match="a"): raise ValueError("b")
E       AssertionError: Regex pattern did not match.
E         Expected regex: 'a'
E         Actual message: 'b'

test_a.py:7: AssertionError</failure></testcase><testcase classname="test_a" name="test_check_fail" time="0.000"><failure message="Failed: no">def test_check_fail():
&gt;       try: int("x")
             ^^^^^^^^
E       ValueError: invalid literal for int() with base 10: 'x'

test_a.py:9: ValueError

During handling of the above exception, another exception occurred:

    def test_check_fail():
        try: int("x")
&gt;       except ValueError: pytest.fail("no")
                           ^^^^^^^^^^^^^^^^^
E       Failed: no

test_a.py:10: Failed</failure></testcase><testcase classname="test_a.T" name="test_check_unit" time="0.001"><failure message="AssertionError: 1 != 2">self = &lt;test_a.T testMethod=test_check_unit&gt;

&gt;   def test_check_unit(self): self.assertEqual(1, 2)
                               ^^^^^^^^^^^^^^^^^^^^^^
E   AssertionError: 1 != 2

test_a.py:12: AssertionError</failure></testcase><testcase classname="test_a" name="test_crash_type" time="0.000"><failure message="TypeError: unsupported operand type(s) for +: 'int' and 'str'">&gt;   def test_crash_type(): 1 + ""
                           ^^^^^^
E   TypeError: unsupported operand type(s) for +: 'int' and 'str'

test_a.py:13: TypeError</failure></testcase><testcase classname="test_a" name="test_crash_key" time="0.000"><failure message="KeyError: 'a'">&gt;   def test_crash_key(): {}["a"]
                          ^^^^^^^
E   KeyError: 'a'

test_a.py:14: KeyError</failure></testcase><testcase classname="test_a" name="test_crash_own" time="0.000"><failure message="test_a.Refused: x">&gt;   def test_crash_own(): raise Refused("x")
                          ^^^^^^^^^^^^^^^^^^
E   test_a.Refused: x

test_a.py:16: Refused</failure></testcase><testcase classname="test_a" name="test_crash_stop" time="0.000"><failure message="StopIteration">&gt;   def test_crash_stop(): next(iter([]))
                           ^^^^^^^^^^^^^^
E   StopIteration

test_a.py:17: StopIteration</failure></testcase><testcase classname="test_a" name="test_crash_fixture" time="0.000"><error message="failed on setup with &quot;ZeroDivisionError: division by zero&quot;">@pytest.fixture
&gt;   def f(): 1/0
             ^^^
E   ZeroDivisionError: division by zero

test_a.py:19: ZeroDivisionError</error></testcase></testsuite></testsuites>